/* The policy of `cperf bisect`: finds the commit at which a benchmark changed. */
#pragma once

#include "analysis/bisect/bisection.h"
#include "runner/ab/ab.h"
#include "runner/ab/revision.h"

struct bisect_listener {
    void (*step)(const struct bisection *bisection); /* it has gained a step */
    void (*progress)(size_t step, size_t steps, uint64_t left_ns);
};

/* Starts zeroed, and stays in place. */
struct bisect {
    struct bisection found;
    /* If there is a change: for explain_sides, to compare the two commits around it. */
    struct ab_options around;

    struct repository repository;
    struct revision *good, *low, *high; /* the first end, and the commits that enclose the change */
    char *pattern;
};

/* An interrupt is a failure. Free `bisect` whatever happens. */
enum instrument_status bisect_search(struct bisect *bisect, const struct ab_options *options,
                                     const struct bisect_listener *listener, struct error *err);
void bisect_free(struct bisect *bisect);
