// timed gcc -O2 -DSORTED | gcc -O2 | branch-misses new count_large;
#include "case.h"

enum { COUNT = 1 << 17 };

NOINLINE size_t count_large(const uint8_t *bytes, size_t n)
{
    size_t count = 0;
    for (size_t i = 0; i < n; i++)
        if (bytes[i] >= 128) {
            __asm__ volatile("");
            count++;
        }
    return count;
}

static uint8_t bytes[COUNT];

static void fill(void)
{
    for (uint32_t i = 0, x = 1; i < COUNT; i++) {
        x = x * 1664525 + 1013904223;
#ifdef SORTED
        x = i << 15;
#endif
        bytes[i] = (uint8_t)(x >> 24);
    }
}

CASE(fill(), cperf_keep(count_large(bytes, cperf_opaque((size_t)COUNT))))
