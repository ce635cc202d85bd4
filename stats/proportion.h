/* Fits y = coefficient * x by least squares. */
#pragma once

#include <stddef.h>

struct proportion {
    double coefficient;
    double error; /* the root of the mean squared residual, over the mean of y */
};

struct proportion proportion_fit(const double *x, const double *y, size_t count);
