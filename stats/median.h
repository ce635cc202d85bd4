/* The centre of a sample, and a confidence interval that assumes no distribution. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A bound that the sample is too small to give is infinite. */
struct summary {
    double center, low, high;
};

/* Counted from 1; 0 and the sample's size plus 1 stand for no bound. */
struct ranks {
    size_t low, high;
};

struct ranks median_ranks(size_t count, double confidence);

/* The least size, up to `limit`, that bounds the median on both sides; 0 if there is none. */
size_t median_samples_needed(double confidence, size_t limit);

/* Both take at least one value, in rising order. */
struct summary summarize_by_median(const double *values, size_t count, struct ranks ranks);
/* The commonest value (the least of several), and the whole range. */
struct summary summarize_by_mode(const double *values, size_t count);
