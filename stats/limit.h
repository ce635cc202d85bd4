/* The gate's decisions: whether a change breaks a limit. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct limit {
    double amount; /* a fraction of the old value if `relative` */
    bool relative;
    int worse; /* the sign of a change for the worse; 0 if a change either way is */
};

/* Whether a rise from `old`, which may be negative, is worse than the limit allows. */
bool limit_exceeded(struct limit limit, double old, double rise);

/* The end of a change's interval that is the worse for the limit. */
double limit_worse_end(struct limit limit, double low, double high);

/* A benchmark's allocations and bytes in one op, and the iterations of one result line. */
struct heap_use {
    double allocations, bytes, iterations;
};

/*
 * The rises that fewer iterations can explain: a buffer that is made once, or that doubles, weighs
 * more in a shorter run. There are none if the iterations are equal.
 */
struct heap_use amortized_allowance(struct heap_use old, struct heap_use new);

/* One side's rates of failure, in rising order. None is a rate of 0. */
struct failure_rates {
    double *values;
    size_t count;
};

double failure_mean(struct failure_rates rates);

/*
 * Whether failures rose. The mean counts, since a median hides those of a minority of runs. Only
 * one rise is put down to chance: within old's range, and not significant though it could have
 * been.
 */
bool failures_rose(struct failure_rates old, struct failure_rates new, double alpha);
