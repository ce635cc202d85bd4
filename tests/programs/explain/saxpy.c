// gcc -O2 | gcc -O3 -mavx2 -mfma | vectorized new saxpy factor=8;
// clang -O2 -fno-vectorize | clang -O2 | vectorized new saxpy factor=4;
#include "case.h"

NOINLINE void saxpy(float *restrict y, const float *restrict x, float a, size_t n)
{
    for (size_t i = 0; i < n; i++)
        y[i] = a * x[i] + y[i];
}

static float xs[SIZE], ys[SIZE];

CASE(, saxpy(ys, xs, cperf_opaque(0.5F), n - 3))
