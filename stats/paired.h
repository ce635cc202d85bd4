/* Student's paired test: on logarithms where all values are positive, else on differences. */
#pragma once

#include "base/side.h"

#include <stdbool.h>
#include <stddef.h>

/* Pairs may take turns among this many conditions, such as the offsets of the code. */
enum { PAIRED_GROUPS = 4 };

struct value_pair {
    double sides[SIDES]; /* NAN where a side has no value */
    unsigned group;      /* the groups that occur weigh equally, however many pairs each has */
};

struct paired_method {
    double alpha;    /* a change is significant if p <= alpha; intervals have confidence 1-alpha */
    bool sequential; /* pairs were added until the interval was narrow */
    int mean_power;  /* 0 for geometric means where they exist, 1 for plain, -1 for harmonic */
    double whole;    /* if not 0, the values are shares of it, and so are their changes */
};

/*
 * What is not known is NAN: a side that lacks the unit, a change from 0, one pair's interval. An
 * end of the interval that the pairs cannot bound is infinite.
 */
struct paired_unit {
    const char *unit; /* borrowed; paired_test leaves it to the caller */
    double values[SIDES];
    double change, low, high; /* as fractions of the old value, or of the method's `whole` */
    double p;
    size_t pairs; /* in which both sides had the unit */
    double least_rise,
        most_rise; /* the interval in the unit itself, which a change from 0 has too */
    bool significant;
    /* These are for the caller to set. */
    bool moved;       /* the change comes from where the code lies, and trips no gate */
    bool by_failing;  /* the new side fails more often, so a gain may be work left undone */
    bool unconfirmed; /* it has a limit, and a gate did not find it beyond that */
};

struct paired_unit paired_test(const struct value_pair *pairs, size_t count,
                               struct paired_method method);
