# The launcher of `cperf exec`. It must stay small, so it is never instrumented.
all: $(BUILD)/libexec/cperf/launch

$(BUILD)/libexec/cperf/launch: runner/process/launch/main.c runner/process/launcher_wire.h base/clock.h | $(AFTER_DEPS)
	@mkdir -p $(@D)
	$(CC) $(LANGUAGE) $(WARNINGS) $(CPPFLAGS) \
		$(filter-out -fsanitize% --coverage,$(CFLAGS) $(LDFLAGS)) -Wl,-z,now -o $@ $<
