/* The facts about one benchmark, and its causes while they are gathered. */
#pragma once

#include "analysis/explain/detect/detector.h"
#include "analysis/explain/kinds.h"
#include "analysis/explain/report.h"

/* A finding in the making. Its figures are sums of the ledger's cells, new less old, in one op. */
struct cause {
    enum kind kind;
    int side;
    enum evidence evidence;
    struct claim claim;
    const struct code_match *match; /* whose code shows it; may be NULL */
    struct strings elsewhere;       /* other functions that have it too */
    bool has_instructions, has_time;
    double instructions;
    double time_shares[SIDES]; /* of each side's samples */
    double size;               /* the share of the work that it is about, from 0 to 1 */
    double own_size;           /* the same, but not where it only follows another cause */
};

enum time_verdict { TIME_UNKNOWN, TIME_SAME, TIME_CHANGED };

/* The first four fields are given; see analysis_run for the rest. */
struct analysis {
    const struct comparison *measured;
    struct side sides[SIDES];
    bool alone;                     /* there is one build, which stands as the new side */
    enum cache_level counted_level; /* whose misses a PMU's cache-misses/op counts */

    struct pairing ledger;
    struct pairing groups; /* unions of the ledger's matches */
    unsigned classes;      /* those whose cells no cause of the whole benchmark has taken */
    bool exact;
    bool counts_vary; /* see struct view */
    bool timed;       /* `ns` is known, and samples say where it is spent */
    enum time_verdict time;
    int slower;       /* if the time changed */
    double ns[SIDES]; /* of one op; 0 if not known */
    bool modelled;    /* the core model ran, and agrees with the measured times */

    struct cause *causes;
    size_t cause_count;
};

void analysis_free(struct analysis *analysis);

struct view view_of(const struct analysis *analysis, const struct code_match *match, int side);
/* Takes over the claim. The address holds until the next cause is added. */
struct cause *cause_add(struct analysis *analysis, enum kind kind, int side,
                        const struct code_match *match, struct claim claim);
/* These give a cause some cells of a match. No cell may be given twice. */
void cause_take_instructions(struct cause *cause, const struct code_match *match, unsigned classes);
void cause_take_time(struct cause *cause, const struct code_match *match, unsigned classes);

/* New less old, for these shares of each side's samples; 0 unless `timed`. */
double time_gap(const struct analysis *analysis, const double shares[SIDES]);
/* Half the width of that gap's interval, as far as it comes from sampling. */
double time_error(const struct analysis *analysis, const double shares[SIDES]);
/* The share of the instructions or of the time that the match has, where it is largest. */
double match_share(const struct analysis *analysis, const struct code_match *match);
/* An amount as a share of the larger side's instructions; 0 without counts. */
double instruction_share(const struct analysis *analysis, double instructions);
/* A cost's sum over a side's ledger. */
double total_cost(const struct analysis *analysis, int side, unsigned classes, enum cost cost);

/* What turns new less old into this side less the other. */
static inline double sign_of(int side)
{
    return side == NEW ? 1 : -1;
}
