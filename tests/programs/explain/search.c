// gcc -O2 -fno-if-conversion -fno-if-conversion2 | gcc -O2 | branchless new lower_bound;
#include "case.h"

NOINLINE size_t lower_bound(const uint32_t *sorted, size_t n, uint32_t key)
{
    const uint32_t *base = sorted;
    while (n > 1) {
        size_t half = n / 2;
        base = base[half] < key ? base + half : base;
        n -= half;
    }
    return (size_t)(base - sorted);
}

CASE(for (uint32_t i = 0; i < SIZE; i++) out[i] = i << 20,
     for (size_t i = 0; i < 256; i++) cperf_keep(lower_bound(out, n, v[i])))
