/* Counts of the allocations that went through the hooks. */
#pragma once

#include <stdint.h>

struct heap_totals {
    uint64_t allocations, bytes;
};

/* Both only ever grow: their differences are what means something. */
struct heap_totals heap_all_threads(void);
struct heap_totals heap_this_thread(void);

/* Tries each way to allocate, and returns the wire_heap_gap of those that were not counted. */
uint32_t heap_find_gaps(void);

/* The path of the object whose malloc does the work; "" if that is not known. */
const char *heap_allocator(void);
