# The suite under sanitizers; `ONLY=word` narrows it as for `make test`. Reports go to files, so that
# one fails the run even if it comes from a command that a test expects to fail.
SANITIZE := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZER_LDFLAGS := -no-pie -static-libasan -static-libubsan -static-libtsan

# $1 names the build, $2 has its compiler flags, and $3 more arguments for make.
define test_with_sanitizer
@rm -rf $(BUILD)/$1/reports && mkdir -p $(BUILD)/$1/reports
+@options="log_path='$(abspath $(BUILD))/$1/reports/report':print_stacktrace=1"; \
	ASAN_OPTIONS=$$options UBSAN_OPTIONS=$$options TSAN_OPTIONS=$$options \
	$(MAKE) -s test BUILD=$(BUILD)/$1 CC=gcc CFLAGS='-O1 -g $2' LDFLAGS='$(SANITIZER_LDFLAGS)' $3; \
	status=$$?; ! grep -rh '' $(BUILD)/$1/reports && exit $$status
endef

.PHONY: test-asan test-tsan

# These stay plain, as tests count their allocations and trace them. The decoders in them
# are instrumented in their own tests and in the fuzz targets.
MEASURED := $(BUILT_IN:$(BUILD)/%=%) bin/verify-decode

test-asan: $(MEASURED:%=$(BUILD)/%)
	@for file in $(MEASURED); do install -D $(BUILD)/$$file $(BUILD)/asan/$$file || exit; done
	$(call test_with_sanitizer,asan,$(SANITIZE) -fno-omit-frame-pointer,$(MEASURED:%=-o $(BUILD)/asan/%))

TSAN := -fsanitize=thread
test-tsan:
	$(call test_with_sanitizer,tsan,$(TSAN),ONLY='$(or $(ONLY),test_threads test_http)' \
		WORKER_CFLAGS='-O1 -g $(TSAN)' CPERF_WORKER_SANITIZER='$(TSAN) -no-pie')

# A sanitizer calls malloc, and so the hooks, before it is ready for instrumented code.
$(call objects_of,$(wildcard harness/heap_hooks*.c) harness/heap_slots.c): \
	override WORKER_CFLAGS += -fno-sanitize=thread
