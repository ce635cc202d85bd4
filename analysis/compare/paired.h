/* A paired comparison of one benchmark: each pair of processes is one observation. */
#pragma once

#include "base/notes.h"
#include "benchfmt/result.h"
#include "stats/paired.h"

enum comparison_status { COMPARED, ONE_SIDED, SIDE_FAILED, SIDE_SKIPPED };

struct result_pair {
    struct result sides[SIDES];
    unsigned group; /* see struct value_pair */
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
    bool sequential;    /* the figures so far decided how many pairs there are */
    bool has_rare_cost; /* pairs met it unequally often, so only plain means weigh it rightly */
    bool same_code;     /* both sides ran the same code, but for addresses, and as much of it */
    bool moved;         /* some of its units are */
    unsigned offsets;   /* how many its hottest function took in a cache line; 0 if not known */
    uint64_t span;      /* the most consecutive ops that a pair covered; 0 if not known */
    struct paired_unit *units;
    size_t unit_count;
    struct notes notes; /* each names the benchmark, as it may be read apart from the figures */
};

/* One unit's value in each pair, for the caller to free, and the way to test them. */
struct value_pair *comparison_values(const struct comparison *comparison, const char *unit);
struct paired_method comparison_method(const struct comparison *comparison, const char *unit,
                                       double alpha);
struct paired_unit comparison_test(const struct comparison *comparison, const char *unit,
                                   double alpha);

/* Adds to `units` those of the pairs' that it lacks. A change is significant if p <= alpha. */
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
bool comparison_is_precise(const struct comparison *comparison, double precision, double alpha);
