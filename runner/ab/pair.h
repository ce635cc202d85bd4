/* Runs two jobs against each other in a fresh pair of processes, both over the same ops. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "runner/ab/schedule.h"
#include "runner/instruments/instrument.h"

struct pair_plan {
    struct job jobs[SIDES];
    struct benchtime length; /* a time is the slower side's */
    uint64_t faster_ns;      /* if not 0, it also ends once the faster side has had this long */
    uint64_t first_op;       /* the ops before it are not measured */
    bool unbroken;           /* from there on, every op is measured */
    /* No turns: a side starts when the other is done. It needs `unbroken` and iterations. */
    bool one_by_one;
};

/* What a pair showed, beside its results. */
struct pair_facts {
    struct timing timing;          /* the slower side's */
    uint64_t first_op;             /* the ops before its first measured one */
    uint64_t span;                 /* the consecutive ops from its first measured one to its last */
    uint64_t period;               /* in an unbroken pair, the longer of the sides' periods */
    struct rare_costs rare[SIDES]; /* in an unbroken pair */
    uint64_t setup_ns;             /* the CPU time of both sides before their first op */
    double op_ns[SIDES];           /* what an op takes of -benchtime; see pace_effort */
    enum batch_kind kind;
};

/* The pairs of one benchmark. Set the first group of fields, and leave the rest zero. */
struct pair_series {
    const struct instruments *instruments; /* one for each side */
    struct loaded *loaded;                 /* the same; they gain what the first pair loads */
    uint64_t random;

    struct schedule schedule;
    unsigned count;
    struct pair_facts latest;
    bool needs_no_warm_up;  /* its ops are long, and the first is like the others */
    bool runs_have_threads; /* a command has, so both sides keep their waits for a CPU */
    int at_fault;           /* after a failure, whose it was */
    bool skipped;           /* and whether that side asked to be skipped */
};

/* Fills zeroed results, which the caller frees after a failure too. */
bool pair_run(struct pair_series *series, const struct pair_plan *plan, struct result_pair *results,
              struct error *err);
