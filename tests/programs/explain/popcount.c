// clang -O2 | clang -O2 -march=haswell -fno-vectorize -fno-unroll-loops | eliminated new
// count_bits; gcc -O2 | gcc -O2 -mpopcnt | eliminated new count_bits;
#include "case.h"

NOINLINE uint64_t count_bits(const uint32_t *v, size_t n)
{
    uint64_t total = 0;
    for (size_t i = 0; i < n; i++) {
        unsigned bits = 0;
        for (uint32_t x = v[i]; x; x &= x - 1)
            bits++;
        total += bits;
    }
    return total;
}

CASE(, cperf_keep(count_bits(v, n / 8)))
