/* What a comment leads with, and the order of its rows: the worst first. */
#pragma once

#include "analysis/compare/gate.h"
#include "base/side.h"
#include "report/comment/comment.h"

enum standing {
    STANDS_FAILED,
    STANDS_WORSE,
    STANDS_CHANGED, /* in a unit of which neither way is known to be better */
    STANDS_UNDECIDED,
    STANDS_BETTER,
    STANDS_MOVED,
    STANDS_APART, /* it was not compared */
    STANDS_UNCHANGED,
};

/* Where a benchmark, or one unit of it, stands among the others. */
struct rank {
    enum standing standing;
    bool fails_gate, of_time;
    double size;    /* of the change, as the logarithm of a ratio */
    size_t index;   /* the caller's; it breaks ties */
    bool undecided; /* it passed the gate, with an interval that reaches past the limit */
};

/* For one unit. `gate` adds what it ruled for this benchmark. */
struct rank rank_unit(const struct gate *gate, const struct gate_change *change);
/* For qsort, on anything that starts with a struct rank. */
int rank_order(const void *a, const void *b);
/* "fails the gate", "undecided" or NULL. */
const char *rank_remark(struct rank rank);

/* The gate's verdict, with its worst few reasons. The others go into comment_add_reasons. */
void comment_add_gate(struct comment *comment, const struct gate *gate);
void comment_add_reasons(struct comment *comment, const struct gate *gate);

/* "2 worse, 1 better, 7 unchanged, of 10 benchmarks", and the sides unless `labels` is NULL. */
void comment_add_tally(struct comment *comment, const size_t counts[STANDS_UNCHANGED + 1],
                       const char *noun, char *const labels[SIDES]);
