/* When a gate has seen enough pairs of one unit of one benchmark, and what it then says. */
#pragma once

#include "stats/limit.h"
#include "stats/paired.h"

/* The gate looks after each round of this many pairs, in which each group has its turn. */
enum { DECISION_ROUND = PAIRED_GROUPS };

enum decision_outcome {
    DECISION_OPEN,      /* it needs more pairs */
    DECISION_PASSED,    /* the interval is within the limit, or the estimate after a short look */
    DECISION_UNDECIDED, /* the time ran out; it passes */
    DECISION_FAILED,
};

enum decision_time {
    TIME_LEFT,
    /* Nothing suggests a change. It is enough to rule out a large one; then, a bad estimate. */
    TIME_OF_SHORT_LOOK,
    TIME_OF_SHORT_LOOK_UP,
    TIME_UP,
    TIME_TO_CONFIRM_UP,
};

/* Set the first three, and leave the rest zero. */
struct decision {
    struct limit limit;
    struct paired_method method; /* its alpha is the chance of a false failure of the whole run */
    size_t tests;                /* how many decisions the whole run takes */

    size_t fresh_from; /* if not 0, the pairs from here on are to confirm a failure */
    bool confirmed;
};

/* Call after each round, with all pairs so far. More pairs may change any outcome. */
enum decision_outcome decision_look(struct decision *decision, const struct value_pair *pairs,
                                    size_t count, enum decision_time time);

/* For a number of pairs that was fixed beforehand: one look, at this decision's share of alpha. */
enum decision_outcome decision_at_once(const struct decision *decision,
                                       const struct value_pair *pairs, size_t count);

/* Whether the change is significant, and its estimate beyond the limit. */
bool decision_suspects(const struct decision *decision, const struct paired_unit *unit);
