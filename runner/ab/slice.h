/* One side of a pair while it runs, a slice at a time. */
#pragma once

#include "runner/instruments/instrument.h"

/* Set the job and the instruments, and leave the rest zero. */
struct running_side {
    struct job job;
    const struct instruments *instruments;

    struct target target;
    uint64_t stop_ns;   /* of its latest slice */
    bool by_wall_clock; /* for the rest of this pair, preemption stays in its times */
};

struct slice {
    uint64_t timed_ns;
    uint64_t effort_ns; /* what it takes of -benchtime; see pace_effort */
    uint64_t absent_ns; /* since the side's previous slice, in which it did not run */
    bool solitary;      /* one thread ran it, and never slept */
};

/* Opens the side's target, with its instruments attached. */
bool slice_open(struct running_side *side, struct error *err);
bool slice_run(struct running_side *side, uint64_t iterations, bool counts, struct slice *slice,
               struct error *err);
