// timed gcc -O2 -fno-tree-vectorize | gcc -O2 -fno-tree-vectorize -DFOUR | dependency-chain old
// norm;
#include "case.h"

NOINLINE double norm(const double *x, size_t n)
{
#ifdef FOUR
    double p = 0, q = 0, r = 0, s = 0;
    for (size_t i = 0; i < n; i += 4) {
        p += x[i] * x[i];
        q += x[i + 1] * x[i + 1];
        r += x[i + 2] * x[i + 2];
        s += x[i + 3] * x[i + 3];
    }
    return p + q + r + s;
#else
    double total = 0;
    for (size_t i = 0; i < n; i++)
        total += x[i] * x[i];
    return total;
#endif
}

static double xs[SIZE];
CASE(for (size_t i = 0; i < SIZE; i++) xs[i] = v[i], cperf_keep(norm(xs, n / 2)))
