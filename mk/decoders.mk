# The built-in benchmarks, their fixtures and their property tests.
FIXTURE_OBJECTS := $(call objects_of,$(filter-out %/main.c,$(call sources_in,fixtures)))
DECODER_OBJECTS := $(call objects_of,$(wildcard decoders/varints/*.c decoders/remote_write/*.c) \
	$(call generated_from,decoders/remote_write/request.proto)) \
	$(BUILD)/obj/decoders/varints/unrolled.o
BUILT_IN := $(BUILD)/libexec/cperf/decoders

all: $(BUILT_IN) $(BUILD)/bin/verify-decode

# Profiles and `cperf explain` need line tables, whatever the build's flags are.
$(BUILD)/obj/decoders/%.o $(BUILD)/obj/gen/decoders/%.o: override CFLAGS += -g

$(BUILD)/obj/decoders/varints/unrolled.o: decoders/varints/scalar.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(COMPILE) -DUNROLLED -c -o $@ $<

$(BUILT_IN): $(BUILD)/obj/decoders/benchmarks.o $(DECODER_OBJECTS) $(FIXTURE_OBJECTS) \
		$(BUILD)/lib/libcperf.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lprotobuf-c -lsnappy -pthread

$(BUILD)/bin/verify-decode: $(BUILD)/obj/decoders/verify/main.o $(DECODER_OBJECTS) \
		$(BUILD)/obj/fixtures/bytes.o
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lprotobuf-c -lsnappy

$(BUILD)/tests/write-fixtures: $(BUILD)/obj/fixtures/main.o $(FIXTURE_OBJECTS)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -lsnappy

# `make build/fixtures/typical`, or hard: a directory of inputs for $CPERF_FIXTURES.
$(BUILD)/fixtures/%: $(BUILD)/tests/write-fixtures
	@mkdir -p $@
	$< $@ $*
	@touch $@

test interop bench: $(BUILD)/tests/write-fixtures

# The property tests and all that they call run under ASan and UBSan. Without PIE, because older
# sanitizers crash at start-up where the kernel randomizes addresses widely.
SANITIZED := $(BUILD)/obj/sanitized
DECODER_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/decoders/*_test.c))

$(SANITIZED)/%.o: %.c | $(GENERATED) $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(COMPILE) -O1 $(SANITIZE) -c -o $@ $<

$(SANITIZED)/decoders/varints/unrolled.o: decoders/varints/scalar.c | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(COMPILE) -O1 $(SANITIZE) -DUNROLLED -c -o $@ $<

$(DECODER_TESTS): $(BUILD)/%: $(SANITIZED)/%.o $(FIXTURE_OBJECTS) \
		$(DECODER_OBJECTS:$(BUILD)/obj/decoders/%=$(SANITIZED)/decoders/%)
	@mkdir -p $(@D)
	$(LINK) $(SANITIZE) -no-pie -o $@ $^ -lprotobuf-c -lsnappy -lcmocka
