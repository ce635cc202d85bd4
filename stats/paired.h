/* Student's paired test: on logarithms where all values are positive, else on differences. */
#pragma once

#include "base/side.h"

#include <stdbool.h>
#include <stddef.h>

/* NAN where a side has no value. */
struct value_pair {
    double sides[SIDES];
};

struct paired_method {
    double alpha;    /* a change is significant if p <= alpha; intervals have confidence 1-alpha */
    bool sequential; /* pairs were added until the interval was narrow */
    int mean_power;  /* 0 for geometric means where they exist, 1 for plain, -1 for harmonic */
};

/* What is not known is NAN: a side that lacks the unit, a change from 0, one pair's interval. */
struct paired_unit {
    const char *unit; /* borrowed; paired_test leaves it to the caller */
    double values[SIDES];
    double change, low, high; /* as fractions of the old value */
    double p;
    bool significant;
    size_t pairs; /* in which both sides had the unit */
};

struct paired_unit paired_test(const struct value_pair *pairs, size_t count,
                               struct paired_method method);
