// gcc -O2 | gcc -O2 -DBY_THREES | unrolled new histogram factor=3;
#include "case.h"

NOINLINE void histogram(uint32_t *bins, const uint8_t *bytes, size_t n)
{
    size_t i = 0;
#ifdef BY_THREES
    for (; i + 3 <= n; i += 3) {
        bins[bytes[i]]++;
        bins[bytes[i + 1]]++;
        bins[bytes[i + 2]]++;
    }
#endif
    for (; i < n; i++)
        bins[bytes[i]]++;
}

CASE(, histogram(out, (const uint8_t *)v, n))
