// gcc -O2 | gcc -O2 -ffast-math | division old scale;
// clang -O2 | clang -O2 -ffast-math | division old scale;
#include "case.h"

NOINLINE void scale(double *to, const uint32_t *from, size_t n, double by)
{
    for (size_t i = 0; i < n; i++)
        to[i] = (int32_t)from[i] / by;
}

double scaled[SIZE];

CASE(, scale(scaled, v, n, cperf_opaque(3.0)))
