/* The profiles that explain one side of a comparison, each from a pass of its own. */
#pragma once

#include "counters/model/stalls.h"
#include "runner/target/target.h"

/* Starts zeroed. A profile that could not be taken is NULL, and a note says why. */
struct job_profiles {
    const struct benchmark *benchmark;
    unsigned threads;
    struct profile *counts, *samples, *heap;
    /* With `counts`: their total for an op, how it was counted, and whether on another path. */
    double instructions;
    const char *source;
    bool diverged;
    struct stalls stalls; /* empty if the core model did not run */
    bool denormals;
    struct strings notes;
};

/* Profiles the job, unless these are its profiles already. `timing` sizes the passes. */
void job_profiles_take(struct job_profiles *profiles, const struct job *job,
                       const struct timing *timing, double allocations_per_op);
void job_profiles_free(struct job_profiles *profiles);
