// gcc -O2 | gcc -O2 -DALWAYS_STORE | branchless new filter;
// clang -O2 | clang -O2 -DALWAYS_STORE | branchless new filter;
#include "case.h"

NOINLINE size_t filter(uint32_t *to, const uint32_t *from, size_t n, uint32_t limit)
{
    size_t kept = 0;
    for (size_t i = 0; i < n; i++) {
#ifdef ALWAYS_STORE
        to[kept] = from[i];
        kept += from[i] < limit;
#else
        if (from[i] < limit)
            to[kept++] = from[i];
#endif
    }
    return kept;
}

CASE(, cperf_keep(filter(out, v, n, cperf_opaque(1U << 31))))
