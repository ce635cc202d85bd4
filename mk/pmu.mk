# `make test-pmu`: cperf, built for aarch64, on Linux's real PMU driver under QEMU.
PMU := $(BUILD)/pmu
PMU_CROSS := aarch64-linux-gnu-
PMU_ROOT := $(abspath $(PMU))/guest/root
PMU_LIBRARIES := $(PMU_ROOT)/usr/lib/aarch64-linux-gnu $(PMU_ROOT)/lib/aarch64-linux-gnu
PMU_PROGRAMS := $(patsubst %.c,$(PMU)/programs/%,$(notdir $(wildcard tests/pmu/*.c))) \
	$(PMU)/programs/counted

.PHONY: test-pmu pmu-cperf
test-pmu: $(PMU_PROGRAMS)
	@$(SUITE_ENV) PYTHONPATH=$(CURDIR)/tests:$(CURDIR)/tests/pmu $(PYTHON) tests/run.py \
		$(call only,$(wildcard tests/pmu/test_*.py))

$(PMU)/guest/kernel: tests/pmu/fetch-guest.sh | $(AFTER_DEPS)
	$< $(@D)

pmu-cperf: $(PMU)/guest/kernel
	@$(MAKE) -s BUILD=$(PMU) CC=$(PMU_CROSS)gcc AR=$(PMU_CROSS)ar OBJCOPY=$(PMU_CROSS)objcopy \
		CFLAGS=-O1 CPPFLAGS='-isystem $(PMU_ROOT)/usr/include' \
		LDFLAGS='$(foreach dir,$(PMU_LIBRARIES),-L$(dir) -Xlinker -rpath-link=$(dir))' \
		$(PMU)/bin/cperf $(PMU)/libexec/cperf/launch $(PMU)/include/cperf.h $(PMU)/lib/libcperf.a

PMU_LINK = mkdir -p $(@D) && $(PMU_CROSS)gcc -O2 -g -I. -I$(PMU)/include -o $@ $< \
	$(PMU)/lib/libcperf.a -pthread

$(PMU)/programs/%: tests/pmu/%.c pmu-cperf
	@$(PMU_LINK)

$(PMU)/programs/%: tests/programs/%.c pmu-cperf
	@$(PMU_LINK)
