// gcc -O3 | gcc -O3 -ffast-math -mavx2 | vectorized new dot factor=4;
// clang -O2 -ffast-math | clang -O2 | vectorized old dot factor=2;
// gcc -O3 | gcc -O3 -ffast-math | vectorized new dot factor=2;
#include "case.h"

NOINLINE double dot(const double *x, const double *y, size_t n)
{
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += x[i] * y[i];
    return total;
}

double xs[SIZE], ys[SIZE];

CASE(, cperf_keep(dot(xs, ys, n / 4)))
