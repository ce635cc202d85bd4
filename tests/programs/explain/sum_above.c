// * gcc -O2 -fno-if-conversion -fno-if-conversion2 | gcc -O2 | branchless new sum_above;
// clang -O1 | gcc -O2 -fno-if-conversion -fno-if-conversion2 | branchless old sum_above;
#include "case.h"

NOINLINE uint64_t sum_above(const uint32_t *v, size_t n, uint32_t limit)
{
    uint64_t total = 0;
    for (size_t i = 0; i < n; i++)
        if (v[i] > limit)
            total += v[i];
    return total;
}

CASE(, cperf_keep(sum_above(v, n, cperf_opaque(1U << 31))))
