/*
 * Looking again and again would find a change in any noise. So the first pairs only raise a
 * suspicion. Fresh ones must confirm it, and their looks together spend one decision's share of
 * alpha: look k gets 1/(k(k+1)) of it.
 */
#include "stats/decision.h"

#include <math.h>

/* A bad estimate gets this many pairs however long they take, or slow ops could never fail. */
enum { LEAST_FOR_A_BAD_ESTIMATE = 3 * DECISION_ROUND };

static bool exceeded(const struct decision *decision, const struct paired_unit *unit, double rise)
{
    return limit_exceeded(decision->limit, unit->values[OLD], rise);
}

static double rise_of(const struct paired_unit *unit)
{
    return unit->values[NEW] - unit->values[OLD];
}

static bool is_within(const struct decision *decision, const struct paired_unit *unit)
{
    return !exceeded(decision, unit, unit->least_rise) &&
           !exceeded(decision, unit, unit->most_rise);
}

/* The middle half of the interval, two standard errors or more, stops short of a large change. */
static bool is_not_large(const struct decision *decision, const struct paired_unit *unit)
{
    const double times_the_limit = 2.5;
    return !exceeded(decision, unit, (rise_of(unit) + unit->least_rise) / 2 / times_the_limit) &&
           !exceeded(decision, unit, (rise_of(unit) + unit->most_rise) / 2 / times_the_limit);
}

bool decision_suspects(const struct decision *decision, const struct paired_unit *unit)
{
    return unit->significant && exceeded(decision, unit, rise_of(unit));
}

/* The p-value is for a change either way, and most limits are on one. */
static double share_of_alpha(const struct decision *decision)
{
    return decision->method.alpha / (double)decision->tests * (decision->limit.worse ? 2 : 1);
}

static bool confirms(const struct decision *decision, const struct paired_unit *all,
                     const struct value_pair *fresh, size_t count)
{
    double look = ceil((double)count / DECISION_ROUND);
    struct paired_method method = decision->method;
    method.sequential = false;
    struct paired_unit unit = paired_test(fresh, count, method);
    return rise_of(&unit) * rise_of(all) > 0 &&
           unit.p <= share_of_alpha(decision) / (look * (look + 1));
}

enum decision_outcome decision_look(struct decision *decision, const struct value_pair *pairs,
                                    size_t count, enum decision_time time)
{
    struct paired_unit all = paired_test(pairs, count, decision->method);
    if (isnan(all.p) || is_within(decision, &all))
        return isnan(all.p) ? DECISION_UNDECIDED : DECISION_PASSED;
    if (!exceeded(decision, &all, rise_of(&all)))
        return time >= TIME_UP ? DECISION_UNDECIDED
               : time == TIME_OF_SHORT_LOOK_UP ||
                       (time == TIME_OF_SHORT_LOOK && is_not_large(decision, &all))
                   ? DECISION_PASSED
                   : DECISION_OPEN;
    size_t fresh = count - decision->fresh_from;
    if (!decision->fresh_from) {
        bool clear =
            exceeded(decision, &all, all.least_rise) && exceeded(decision, &all, all.most_rise);
        if (all.significant && (clear || time >= TIME_UP))
            decision->fresh_from = count;
        else if (time >= TIME_UP && count >= LEAST_FOR_A_BAD_ESTIMATE)
            return DECISION_UNDECIDED;
        return DECISION_OPEN;
    }
    decision->confirmed |= fresh && confirms(decision, &all, pairs + decision->fresh_from, fresh);
    if (decision->confirmed && all.significant)
        return DECISION_FAILED;
    return time == TIME_TO_CONFIRM_UP && fresh >= LEAST_FOR_A_BAD_ESTIMATE ? DECISION_UNDECIDED
                                                                           : DECISION_OPEN;
}

enum decision_outcome decision_at_once(const struct decision *decision,
                                       const struct value_pair *pairs, size_t count)
{
    struct paired_unit all = paired_test(pairs, count, decision->method);
    if (decision_suspects(decision, &all) && all.p <= share_of_alpha(decision))
        return DECISION_FAILED;
    return !isnan(all.p) && is_within(decision, &all) ? DECISION_PASSED : DECISION_UNDECIDED;
}
