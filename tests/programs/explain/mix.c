// * gcc -O2 | gcc -O2 -funroll-loops | unrolled new mix factor=8;
// clang -O2 | gcc -O2 | unrolled old mix factor=4;
#include "case.h"

NOINLINE uint32_t mix(const uint32_t *v, size_t n)
{
    uint32_t h = 0;
    for (size_t i = 0; i < n; i++)
        h = (h ^ v[i]) + 1;
    return h;
}

CASE(, cperf_keep(mix(v, n)))
