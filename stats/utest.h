/* The two-sided Mann-Whitney U test. */
#pragma once

#include <stddef.h>

/*
 * The p-value for two samples, each in rising order and not empty. It is exact up to 50 values a
 * side, or 25 with ties; beyond that it is the normal approximation.
 */
double utest_p(const double *base, size_t base_count, const double *other, size_t other_count);

/* The p-value that samples of these sizes have when they are distinct and do not overlap. */
double utest_least_p(size_t base_count, size_t other_count);

/* The least size of both samples, up to `limit`, whose p can reach alpha; 0 if there is none. */
size_t utest_samples_needed(double alpha, size_t limit);
