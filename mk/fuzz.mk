# `make fuzz` runs libFuzzer on each reader for FUZZ_SECONDS; ONLY=word picks some. `make test`
# replays the seeds, and what was found before, through the same targets.
FUZZ_SECONDS ?= 120
FUZZ_BUILD := $(BUILD)/fuzz
FUZZ_SOURCES := $(wildcard tests/fuzz/*_fuzz.c)
FUZZERS := $(patsubst tests/fuzz/%.c,$(FUZZ_BUILD)/tests/fuzz/%,$(call only,$(FUZZ_SOURCES)))
# Clang's pointer-overflow also stops at NULL + 0, the end of an empty array. `make test-asan` has gcc's.
FUZZ_CFLAGS = -O1 -gline-tables-only $(SANITIZE) -fsanitize=fuzzer-no-link \
	-fno-sanitize=pointer-overflow
FUZZ_MAIN ?= $(BUILD)/obj/tests/fuzz/replay.o

$(BUILD)/tests/fuzz/%: $(BUILD)/obj/tests/fuzz/%.o $(filter %.o,$(FUZZ_MAIN)) $(CORE)
	@mkdir -p $(@D)
	$(LINK) $(filter-out %.o,$(FUZZ_MAIN)) -o $@ $(filter %.o,$^) $(CORE) $(LIBS) -lsnappy

$(foreach name,snappy protobuf varints,$(BUILD)/tests/fuzz/$(name)_fuzz): $(DECODER_OBJECTS) \
	$(BUILD)/obj/fixtures/bytes.o

# The input stands in for the worker's process.
$(BUILD)/tests/fuzz/worker_fuzz: private override LDFLAGS += \
	-Wl,--wrap=process_start,--wrap=process_stop

test: $(if $(call only,tests/cli/test_fuzz_inputs.py),$(FUZZ_SOURCES:%.c=$(BUILD)/%))

.PHONY: fuzz fuzzers
fuzzers:
	@$(MAKE) -s BUILD=$(FUZZ_BUILD) CC=clang LDFLAGS=-no-pie FUZZ_MAIN=-fsanitize=fuzzer \
		CFLAGS='$(FUZZ_CFLAGS)' $(FUZZERS)

fuzz: fuzzers
	@$(SUITE_ENV) $(PYTHON) tests/fuzz/campaign.py $(FUZZ_SECONDS) $(FUZZERS)
