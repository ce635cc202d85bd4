// gcc -O2 | gcc -O3 -mavx2 -mfma | vectorized new multiply factor=4;
#include "case.h"

NOINLINE void multiply(double *restrict product, const double *x, const double *y, size_t n)
{
    for (size_t i = 0; i < n; i++)
        for (size_t k = 0; k < n; k++)
            for (size_t j = 0; j < n; j++)
                product[i * n + j] += x[i * n + k] * y[k * n + j];
}

double products[SIZE], xs[SIZE], ys[SIZE];

CASE(, multiply(products, xs, ys, n / 100))
