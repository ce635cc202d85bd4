# What the callgrind pass preloads. It has no debug information, which valgrind might not read.
REDIRECT := $(BUILD)/libexec/cperf/redirect.so
all: $(REDIRECT)

$(REDIRECT): harness/preload/redirect.c harness/preload/redirect.h | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) -O2 -fPIC -shared -o $@ $<
