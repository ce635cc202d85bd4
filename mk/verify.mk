# The loops of `cperf doctor -verify`. Their answers hold for these flags, whatever the build's are.
all: $(BUILD)/libexec/cperf/known-loops

$(BUILD)/obj/runner/probe/known_loops/main.o: override CFLAGS := -O2 -g

$(BUILD)/libexec/cperf/known-loops: $(BUILD)/obj/runner/probe/known_loops/main.o \
		$(BUILD)/lib/libcperf.a
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ -pthread
