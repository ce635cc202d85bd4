# Builds cperf into $(BUILD), which mirrors the installed tree. Each file in mk/ adds one part.
.DEFAULT_GOAL := all
.DELETE_ON_ERROR:
.SECONDARY:
.SUFFIXES:

BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
PYTHON ?= python3
VERSION := $(shell sed -n 's/.*CPERF_RELEASE "\(.*\)"/\1/p' base/version.h)

WARNINGS := -Wall -Wextra -Wconversion -Wshadow
LANGUAGE := -std=gnu11 -D_GNU_SOURCE -I. -Iharness -Iharness/gbench -isystem $(BUILD)/gen
COMPILE = $(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP
LINK = $(CC) $(CFLAGS) $(LDFLAGS) -Wl,--as-needed
LIBS := -lpfm -ldw -lelf -lz -lprotobuf-c -lpcre2-8 -lZydis -liberty -ljansson -lm

sources_in = $(sort $(wildcard $(foreach dir,$1,$(dir)/*.c $(dir)/*/*.c $(dir)/*/*/*.c)))
objects_of = $(patsubst %.c,$(BUILD)/obj/%.o,$(patsubst $(BUILD)/%,%,$1))

# Those of the files whose path has a word of $(ONLY); all of them without it.
only = $(if $(ONLY),$(foreach f,$1,$(if $(strip $(foreach w,$(ONLY),$(findstring $w,$f))),$f)),$1)

# Code generated from each .proto file, under the same path in $(BUILD)/gen.
generated_from = $(patsubst %.proto,$(BUILD)/gen/%.pb-c.c,$1)
GENERATED := $(call generated_from,$(wildcard */*.proto */*/*.proto))

# Only x86-64 has a tracer; counters/trace/unsupported.c stands in elsewhere.
FOREIGN := $(if $(filter x86_64-%,$(shell $(CC) -dumpmachine)),,$(wildcard counters/trace/*/*.c))

# Everything but the programs' entry points, as an archive that the unit tests link too.
CORE := $(BUILD)/obj/libcore.a
CORE_SOURCES := $(filter-out runner/http/% %/main.c $(FOREIGN),\
	$(call sources_in,base benchfmt stats counters pprof analysis runner report cli)) \
	$(call generated_from,$(wildcard pprof/*.proto))

# With `make -j deps test`, nothing may start before the packages are in.
AFTER_DEPS := $(filter deps deps-dev,$(MAKECMDGOALS))

.PHONY: all demo clean
all: $(BUILD)/bin/cperf

$(BUILD)/bin/cperf: $(BUILD)/obj/cli/main.o $(call objects_of,$(CORE_SOURCES))
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS)

$(CORE): $(call objects_of,$(CORE_SOURCES))
	@rm -f $@
	$(AR) rcsT $@ $^

$(BUILD)/obj/%.o: %.c | $(GENERATED) $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

$(BUILD)/obj/gen/%.o: $(BUILD)/gen/%.c
	@mkdir -p $(@D)
	$(COMPILE) -w -c -o $@ $<

$(BUILD)/gen/%.pb-c.c: %.proto | $(AFTER_DEPS)
	@mkdir -p $(BUILD)/gen
	protoc-c --c_out=$(BUILD)/gen $<

# The assembler embeds the stylesheet, which the compiler's list of dependencies does not show.
$(BUILD)/obj/report/html/page.o: report/html/page.css

# What a newcomer sees first.
demo: all
	$(BUILD)/bin/cperf -bench Varints -counters cycles,instructions
	$(BUILD)/bin/cperf explain -bench 'Varints/samples=2000$$' -col /impl -brief

clean:
	rm -rf $(BUILD)

include $(sort $(wildcard mk/*.mk))
-include $(shell find $(BUILD)/obj -name '*.d' 2>/dev/null)
