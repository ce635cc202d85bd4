/* Measures one benchmark on both sides, for as many pairs as its verdict needs. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "runner/ab/options.h"
#include "runner/ab/same_code.h"

struct paired_job {
    const struct ab_options *options;
    struct job jobs[SIDES];                /* the instruments may narrow their CPUs */
    const struct instruments *instruments; /* one for each side */
    struct code_evidence *evidence;
    size_t benchmark_count; /* of the whole run, which shares alpha among them */
    /* After each pair, with a guess at the time that this benchmark still needs. */
    void (*progress)(void *context, uint64_t left_ns);
    void *context;

    struct timing timing; /* afterwards: the slower side's, in a typical pair */
};

/* Fills in the comparison's pairs, units and notes, or else its status. */
void paired_job_measure(struct paired_job *paired, struct comparison *comparison);
