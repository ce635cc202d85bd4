# cperf.h and libcperf.a. The library is one object, with all but its public symbols made local.
SDK := $(BUILD)/include/cperf.h $(BUILD)/lib/libcperf.a $(BUILD)/lib/pkgconfig/cperf.pc
all: $(SDK)

# Not CFLAGS: a sanitizer or LTO here would be forced on every user, and -O0 would slow their loops.
WORKER_CFLAGS ?= -O2 -g
WORKER_OBJECTS := $(call objects_of,$(wildcard harness/*.c))
$(WORKER_OBJECTS): override CFLAGS = $(WORKER_CFLAGS) -gdwarf-4 -fPIC -fno-plt -fvisibility=hidden \
	-ftls-model=initial-exec -fno-tree-vectorize -fasynchronous-unwind-tables

$(BUILD)/include/cperf.h: harness/cperf.h
	install -D -m 644 $< $@

$(BUILD)/lib/libcperf.a: $(WORKER_OBJECTS) harness/library.ld
	@mkdir -p $(@D)
	$(CC) -r -nostdlib -Wl,--build-id=none -T harness/library.ld -o $(BUILD)/obj/cperf.o \
		$(WORKER_OBJECTS)
	$(OBJCOPY) --localize-hidden $(BUILD)/obj/cperf.o
	$(AR) rcs $@ $(BUILD)/obj/cperf.o

$(BUILD)/lib/pkgconfig/cperf.pc: harness/cperf.pc.in base/version.h
	@mkdir -p $(@D)
	sed 's/@VERSION@/$(VERSION)/' $< > $@
