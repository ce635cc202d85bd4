/* What a search through commits has found, and the decisions that steer it. */
#pragma once

#include "analysis/compare/paired_run.h"

/* A unit's change since the first commit, as the logarithm of a ratio, with its interval. */
struct level {
    double value, low, high;
};

enum step_kind {
    STEP_ENDS,    /* the last commit, which shows the whole change */
    STEP_BEFORE,  /* the change that is followed comes after this commit */
    STEP_AFTER,   /* this commit has it */
    STEP_UNCLEAR, /* it is measured again */
    STEP_SKIPPED,
};

struct bisect_step {
    enum step_kind kind;
    char *commit;
    char *title;        /* the short hash and the subject */
    struct level level; /* unless it was skipped */
    char *reason;       /* if it was */
    size_t left;        /* commits that were still in question */
};

/* Starts zeroed, and owns all that it points to. */
struct bisection {
    char *ends[SIDES];
    char *benchmark, *unit; /* what is followed; NULL if the ends do not differ */
    unsigned threads;
    bool from_zero; /* the unit is 0 at an end, so levels are differences and not ratios */
    struct level whole;
    struct bisect_step *steps;
    size_t step_count;
    /* The commits that may have made the change, newest first: one, unless some were skipped. */
    struct strings suspects, titles;
    char *other_ranges[SIDES]; /* for -git: the commits before them, and after them */
    double others[SIDES];      /* from bisection_conclude: the levels of those, or 0 if small */
    struct level jump;         /* from bisection_conclude: the change across them */
    bool confirmed;            /* the same: that is significant, and goes the way of the whole */
    bool several_steps;        /* the same: it is clearly not the whole */
    struct notes notes;
};

void bisection_free(struct bisection *bisection);

/* The unit's level in a comparison with the first commit. */
struct level level_of(const struct paired_unit *unit, bool from_zero);

/*
 * The largest change of the run that is none of `refused`: significant if there is one, and then
 * in time if there is one; or NULL. `refused` has the units' addresses.
 */
const struct paired_unit *largest_change(const struct paired_run *run, const void *const *refused,
                                         size_t refused_count, const struct comparison **in);

/*
 * Which side of a commit has the larger part of the change from `before` to `after`: STEP_BEFORE,
 * STEP_AFTER, or unless `must_decide`, STEP_UNCLEAR.
 */
enum step_kind level_place(struct level level, double before, double after, bool must_decide);

/* The run's comparison of the benchmark that is followed, or NULL. */
const struct comparison *bisection_followed(const struct bisection *bisection,
                                            const struct paired_run *run);
/* Takes the run that compared the commits around the suspects. */
void bisection_conclude(struct bisection *bisection, const struct paired_run *run);
/* The full hash if one commit was found and confirmed; else NULL. */
const char *bisection_commit(const struct bisection *bisection);
