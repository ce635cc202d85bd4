// gcc -O2 | gcc -O2 -ftrapv | checks new total;
// clang -O2 | clang -O2 -ftrapv | checks new total;
#include "case.h"

NOINLINE int64_t total(const uint32_t *v, size_t n)
{
    int64_t sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += (int32_t)v[i];
    return sum;
}

CASE(, cperf_keep(total(v, n)))
