# The helper programs in libexec/cperf, but for the built-in benchmarks.

# The launcher of `cperf exec`. It must stay small, so it is never instrumented.
all: $(BUILD)/libexec/cperf/launch

$(BUILD)/libexec/cperf/launch: runner/process/launch/main.c runner/process/launcher_wire.h base/clock.h | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) \
		$(filter-out -fsanitize% --coverage,$(CFLAGS) $(LDFLAGS)) -Wl,-z,now -o $@ $<

# The executable behind `cperf http`, the only one that loads libcurl.
HTTP_OBJECTS := $(call objects_of,$(wildcard cli/http/*.c runner/http/*.c))
all: $(BUILD)/libexec/cperf/http

$(BUILD)/libexec/cperf/http: $(HTTP_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS) -lcurl -pthread

# The stand-in for the linker, under each name that a compiler may look for.
LINKERS := $(addprefix $(BUILD)/libexec/cperf/,ld ld.bfd ld.gold ld.lld ld.mold)
all: $(LINKERS)

$(LINKERS): runner/build/ld.sh
	install -D -m 755 $< $@

# The loops of `cperf doctor -verify`. Their answers hold for these flags, whatever the build's are.
all: $(BUILD)/libexec/cperf/known-loops

$(BUILD)/obj/runner/probe/known_loops/main.o: override CFLAGS := -O2 -g

$(BUILD)/libexec/cperf/known-loops: $(BUILD)/obj/runner/probe/known_loops/main.o \
		$(BUILD)/lib/libcperf.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -pthread
