// timed gcc -O2 -DBITS=12 | gcc -O2 -DBITS=24 | cache-misses new probe;
#include "case.h"

static uint32_t table[1 << BITS];

NOINLINE uint32_t probe(uint64_t *state, size_t mask, size_t n)
{
    uint32_t total = 0;
    uint64_t x = *state;
    for (size_t i = 0; i < n; i++) {
        x = x * 6364136223846793005U + 1;
        total += table[x >> 33 & mask];
    }
    *state = x;
    return total;
}

CASE(uint64_t state = 1; memset(table, 1, sizeof table),
                         cperf_keep(probe(&state, cperf_opaque(((size_t)1 << BITS) - 1), n)))
