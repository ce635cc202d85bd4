# The suites. `make test ONLY=word` runs the files whose path has that word; so do interop and bench.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard tests/*/*_test.c))
SUITE_ENV = CPERF_BUILD=$(abspath $(BUILD)) PYTHONPATH=$(CURDIR)/tests PYTHONDONTWRITEBYTECODE=1 \
	PATH="$(TOOLS)/bin:$$PATH"

$(BUILD)/tests/%_test: $(BUILD)/obj/tests/%_test.o $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $(filter %.o,$^) $(filter-out $(CORE),$(filter %.a,$^)) $(CORE) $(LIBS) -lcmocka

.PHONY: test interop bench
test: all $(call only,$(UNIT_TESTS))
	@$(SUITE_ENV) $(PYTHON) tests/run.py $(call only,$(UNIT_TESTS) $(wildcard tests/cli/test_*.py))

interop: all
	@$(SUITE_ENV) $(PYTHON) tests/run.py $(call only,$(wildcard tests/interop/test_*.py))

bench: all
	@status=0; for script in $(call only,$(sort $(wildcard tests/bench/bench_*.py))); do \
		$(SUITE_ENV) $(PYTHON) tests/bench/run.py $$script || status=1; done; exit $$status

# The tracer on its own, beside a single-stepper, for its tests and figures.
TRACE_DRIVER := $(BUILD)/tests/trace_driver
test bench: $(TRACE_DRIVER)

$(TRACE_DRIVER): $(call objects_of,$(addprefix tests/programs/traced/,driver.c stepper.c)) $(CORE)
	@mkdir -p $(@D)
	$(LINK) -o $@ $^ $(LIBS)
