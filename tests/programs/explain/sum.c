// * gcc -O2 | gcc -O3 -mavx2 | vectorized new sum factor=8;
// * gcc -O0 | gcc -O2 | unoptimized old sum;
// * gcc -O2 | gcc -O2 | none;
// * gcc -O2 | gcc -O2 -DTIMES=2 | more-work new sum factor=2;
// clang -O2 -DTIMES=3 | clang -O2 | more-work old sum factor=3;
// clang -O2 | clang -O0 | unoptimized new sum;
// clang -O2 | gcc -O2 | vectorized old sum factor=4;
// gcc -O3 | gcc -O3 -mavx2 | vectorized new sum factor=8;
// clang -O2 -fno-unroll-loops | clang -O2 | unrolled new sum factor=8;
// clang -O1 | clang -O2 -fno-vectorize | unrolled new sum factor=8;
// gcc -O2 -g0 | gcc -O3 -g0 | vectorized new sum factor=4;
#include "case.h"

#ifndef TIMES
#define TIMES 1
#endif

NOINLINE uint32_t sum(const uint32_t *v, size_t n)
{
    uint32_t total = 0;
    for (size_t i = 0; i < n; i++)
        total += v[i];
    return total;
}

CASE(, cperf_keep(sum(v, n / 4 * TIMES)))
