// gcc -O1 -fno-if-conversion -fno-if-conversion2 | gcc -O1 -DMASK | branchless new positive;
#include "case.h"

NOINLINE int64_t positive(const int32_t *v, size_t n)
{
    int64_t total = 0;
    for (size_t i = 0; i < n; i++) {
#ifdef MASK
        total += v[i] & ~(v[i] >> 31);
#else
        if (v[i] > 0)
            total += v[i];
#endif
    }
    return total;
}

CASE(, cperf_keep(positive((const int32_t *)v, n)))
