/* The profiles that explain one side of a comparison, each from a pass of its own. */
#pragma once

#include "runner/instruments/trace/pass.h"

/* Starts zeroed. A profile that could not be taken is NULL, and a note says why. */
struct job_profiles {
    const struct benchmark *benchmark;
    unsigned threads;
    struct profile *counts, *samples, *heap;
    struct trace_result traced; /* with `counts` */
    struct strings notes;
};

/* Profiles the job, unless these are its profiles already. `timing` sizes the passes. */
void job_profiles_take(struct job_profiles *profiles, const struct job *job,
                       const struct timing *timing, bool has_rare_cost, double allocations_per_op);
void job_profiles_free(struct job_profiles *profiles);
