# The tracer on its own, beside a single-stepper, for its tests and figures.
TRACE_DRIVER := $(BUILD)/tests/trace_driver
test bench: $(TRACE_DRIVER)

$(TRACE_DRIVER): $(call objects_of,$(addprefix tests/programs/traced/,driver.c stepper.c)) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS)
