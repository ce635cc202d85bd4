/* A share of the slots times the time of an op is the time that went to that share. */
#include "analysis/explain/topdown.h"

#include "counters/pmu/topdown.h"

#include <math.h>

struct stall_shares {
    unsigned shares; /* a bit for each enum topdown_share */
    const char *words;
};

/* After a mispredicted branch the front end starts anew, and microcode's own operations retire. */
static struct stall_shares shares_of(enum stall stall)
{
    if (stall == STALL_BRANCHES)
        return (struct stall_shares){1 << BAD_SPECULATION | 1 << FRONTEND_BOUND,
                                     "bad speculation and the front end take"};
    if (stall == STALL_DIVISION || stall == STALL_ATOMICS)
        return (struct stall_shares){1 << BACKEND_BOUND | 1 << RETIRING,
                                     "the back end and retiring take"};
    return (struct stall_shares){1 << BACKEND_BOUND, "the back end takes"};
}

/* NAN unless they were measured on that side. */
static double percent_of(const struct analysis *analysis, int side, enum stall stall)
{
    double sum = 0;
    for (int share = 0; share < TOPDOWN_SHARES; share++) {
        const struct paired_unit *unit = comparison_unit(analysis->measured, topdown_units[share]);
        if (shares_of(stall).shares >> share & 1)
            sum += unit ? unit->values[side] : NAN;
    }
    return sum;
}

static double ns_of(const struct analysis *analysis, int side, enum stall stall)
{
    return analysis->ns[side] * percent_of(analysis, side, stall) / 100;
}

bool topdown_overrules(const struct analysis *analysis, int side, enum stall stall, double ns)
{
    double theirs = analysis->alone ? 0 : ns_of(analysis, !side, stall);
    return ns_of(analysis, side, stall) - theirs < GOOD_PART * ns;
}

void topdown_confirm(const struct analysis *analysis, int side, enum stall stall,
                     struct buffer *text)
{
    double mine = percent_of(analysis, side, stall), theirs = percent_of(analysis, !side, stall);
    if (isnan(mine) || (!analysis->alone && isnan(theirs)))
        return;
    buffer_printf(text, " The PMU agrees: %s %.0f%% of the slots", shares_of(stall).words, mine);
    if (!analysis->alone)
        buffer_printf(text, " in %s and %.0f%% in %s", side_name(side), theirs, side_name(!side));
    buffer_puts(text, ".");
}
