/* One side of a pair while it runs: a worker, or a series of runs of a Go test binary. */
#pragma once

#include "runner/instruments/instrument.h"

/* Set the job and the instruments, and leave the rest zero. */
struct contestant {
    struct job job;
    const struct instruments *instruments;

    struct worker *worker;
    struct timing timing; /* of the slices that count, in this pair */
    struct result go_means;
    uint64_t stop_ns; /* of its latest slice */
    bool skipped;
    bool by_wall_clock; /* for the rest of this pair, preemption stays in its times */
};

struct slice {
    uint64_t timed_ns;
    uint64_t effort_ns; /* what it takes of -benchtime; see pace_effort */
    uint64_t absent_ns; /* since the side's previous slice, in which it did not run */
    bool solitary;      /* one thread ran it, and never slept */
};

bool contestant_open(struct contestant *contestant, struct error *err);
bool contestant_run(struct contestant *contestant, uint64_t iterations, bool counts,
                    struct slice *slice, struct error *err);
/* Stops or continues all of a worker's threads and children. */
void contestant_freeze(const struct contestant *contestant, bool frozen);
/* Ends the process, and adds the units of time and heap. */
bool contestant_finish(struct contestant *contestant, struct result *result, struct error *err);
/* After both sides have finished: adds the counters, which may take passes of their own. */
bool contestant_count(struct contestant *contestant, struct result *result, struct error *err);
/* Leaves it ready for contestant_open, with its timing and `skipped` still to read. */
void contestant_close(struct contestant *contestant);
