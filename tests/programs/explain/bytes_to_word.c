// timed gcc -O2 | gcc -O2 -DPATCHED | store-forwarding new hash_headers;
#include "case.h"

NOINLINE uint64_t hash_headers(volatile uint8_t *header, const uint32_t *v, size_t n)
{
    uint64_t total = 0;
    for (size_t i = 0; i < n; i++) {
#ifdef PATCHED
        header[2] = (uint8_t)v[i];
#else
        *(volatile uint64_t *)header = v[i];
#endif
        total += *(volatile uint64_t *)header;
    }
    return total;
}

CASE(, cperf_keep(hash_headers((uint8_t *)out, v, n)))
