// gcc -O2 | gcc -O2 -DFIXED | division old spread;
// clang -O2 -DFIXED | clang -O2 | division new spread;
#include "case.h"

NOINLINE void spread(uint32_t *counts, const uint32_t *v, size_t n, uint32_t buckets)
{
#ifdef FIXED
    buckets = 1024;
#endif
    for (size_t i = 0; i < n; i++)
        counts[v[i] % buckets]++;
}

CASE(, spread(out, v, n, cperf_opaque(1024U)))
