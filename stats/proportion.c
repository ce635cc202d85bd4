/* A line through the origin. */
#include "stats/proportion.h"

#include <math.h>

struct proportion proportion_fit(const double *x, const double *y, size_t count)
{
    double xx = 0, xy = 0, mean = 0, variance = 0;
    for (size_t i = 0; i < count; i++) {
        xx += x[i] * x[i];
        xy += x[i] * y[i];
        mean += y[i] / (double)count;
    }
    for (size_t i = 0; i < count; i++)
        variance += pow(y[i] - xy / xx * x[i], 2) / (double)count;
    return (struct proportion){xy / xx, sqrt(variance) / mean};
}
