/* Measures two jobs against each other, a fresh pair of processes at a time. */
#pragma once

#include "base/side.h"
#include "runner/ab/loaded.h"
#include "runner/ab/rhythm.h"
#include "runner/ab/slice.h"

struct speed {
    double iterations, effort_ns;
};

/* Set the sides, `loaded` and any seed, and leave the rest zero. */
struct contest {
    struct running_side sides[SIDES];
    struct loaded *loaded; /* one for each side; gains the objects that its first worker has */
    uint64_t random;

    struct rhythm rhythm;
    struct speed speeds[SIDES]; /* over the slices that have counted so far */
    int at_fault;               /* after a failure, whose it was */
};

/* Gives each side's result for one pair. The caller frees them, after a failure too. */
bool contest_run_pair(struct contest *contest, struct result results[SIDES], struct error *err);
