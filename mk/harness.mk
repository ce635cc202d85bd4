# The headers and libcperf.a. The library is one object, with all but its public symbols made local.
SDK := $(BUILD)/include/cperf.h $(BUILD)/lib/libcperf.a $(BUILD)/lib/pkgconfig/cperf.pc
GBENCH_HEADERS := $(patsubst harness/gbench/%,%,$(wildcard harness/gbench/benchmark/*.h \
	harness/gbench/benchmark/*/*.h))
CMAKE_FILES := $(patsubst packaging/cmake/%,%,$(wildcard packaging/cmake/*.* packaging/cmake/*/*.*))
# What a Google Benchmark suite needs besides, by its path in the installed tree.
GBENCH_SDK := $(GBENCH_HEADERS:%=include/cperf-gbench/%) lib/libcperf-gbench-main.a \
	lib/pkgconfig/cperf-gbench.pc $(CMAKE_FILES:%=lib/cmake/cperf/%)
all: $(SDK) $(GBENCH_SDK:%=$(BUILD)/%)

# Not CFLAGS: a sanitizer or LTO here would be forced on every user, and -O0 would slow their loops.
WORKER_CFLAGS ?= -O2 -g
WORKER_OBJECTS := $(call objects_of,$(filter-out %/main.c,$(wildcard harness/*.c harness/gbench/*.c)))
GBENCH_MAIN := $(BUILD)/obj/harness/gbench/main.o
$(WORKER_OBJECTS) $(GBENCH_MAIN): override CFLAGS = $(WORKER_CFLAGS) -gdwarf-4 -fPIC -fno-plt -fvisibility=hidden \
	-ftls-model=initial-exec -fno-tree-vectorize -fasynchronous-unwind-tables

$(BUILD)/include/cperf.h: harness/cperf.h
	install -D -m 644 $< $@

$(BUILD)/lib/libcperf.a: $(WORKER_OBJECTS) harness/library.ld
	@mkdir -p $(@D)
	$(CC) -r -nostdlib -Wl,--build-id=none -T harness/library.ld -o $(BUILD)/obj/cperf.o \
		$(WORKER_OBJECTS)
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/cperf.o
	$(AR) rcs $@ $(BUILD)/obj/cperf.o

$(BUILD)/include/cperf-gbench/%: harness/gbench/%
	install -D -m 644 $< $@

$(BUILD)/lib/cmake/cperf/%: packaging/cmake/%
	install -D -m 644 $< $@

# The linker takes main from an archive only if the suite has none.
$(BUILD)/lib/libcperf-gbench-main.a: $(GBENCH_MAIN)
	@mkdir -p $(@D)
	$(AR) rcs $@ $<

$(BUILD)/lib/pkgconfig/%.pc: harness/%.pc.in base/version.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@
