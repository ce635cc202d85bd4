/* A paired comparison of one benchmark: each pair of processes is one observation. */
#pragma once

#include "base/notes.h"
#include "benchfmt/result.h"
#include "stats/paired.h"

enum comparison_status { COMPARED, ONE_SIDED, SIDE_FAILED, SIDE_SKIPPED };

struct result_pair {
    struct result sides[SIDES];
};

/* Starts zeroed, and owns all that it points to. */
struct comparison {
    char *name;          /* with "Benchmark", without "-N" */
    unsigned threads;    /* the -cpu value */
    char *labels[SIDES]; /* what the sides are: paths, compilers, or `key=value` */
    bool shares_base;    /* under -col: another has the same name and the same old side */
    enum comparison_status status;
    int side;      /* unless COMPARED: the one that has the benchmark, failed or skipped */
    char *message; /* why it failed or skipped */
    struct result_pair *pairs;
    size_t pair_count;
    double precision;   /* if not 0, pairs are added until comparison_is_precise */
    bool has_rare_cost; /* pairs met it unequally often, so only plain means weigh it rightly */
    struct paired_unit *units;
    size_t unit_count;
    struct notes notes; /* each names the benchmark, as it may be read apart from the figures */
};

/* Works out `units` from the pairs. A change is significant if p <= alpha. */
void comparison_summarize(struct comparison *comparison, double alpha);
/* NULL if neither side has it. */
const struct paired_unit *comparison_unit(const struct comparison *comparison, const char *unit);
void comparison_free(struct comparison *comparison);

/* "Sum/n=1000", for the caller to free. `with_cpu` adds the "-N". */
char *comparison_name(const struct comparison *comparison, bool with_cpu);
/* Why one whose status is not COMPARED has no figures, for the caller to free. */
char *comparison_excuse(const struct comparison *comparison);
/* Why the unit has no p-value; NULL if it has one. */
const char *paired_unit_excuse(const struct paired_unit *unit);

/*
 * Whether to stop adding pairs: the interval of the time's change has reached no further than
 * `precision` to either side, after each of the last few pairs.
 */
bool comparison_is_precise(const struct comparison *comparison, double alpha);
