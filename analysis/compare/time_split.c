/* Time is instructions, over instructions a cycle, over cycles a second. */
#include "analysis/compare/time_split.h"

#include <math.h>

/* A change of cycles a second below this is within what the medians of separate units differ by. */
#define CLOCK_CHANGE_SHOWN 0.01

const char *const time_split_units[] = {"sec/op", "instructions/op", "cycles/op", "est-cycles/op",
                                        NULL};

/* New over old; 0 if unknown. */
struct factor {
    double ratio;
    const char *qualifier; /* "" if it was counted */
};

static double ratio_of(const struct result *old, const struct result *new, const char *unit)
{
    double before, after;
    bool known = result_get(old, unit, &before) && result_get(new, unit, &after);
    return known && before > 0 && after > 0 ? after / before : 0;
}

static struct factor factor_of(const struct result *old, const struct result *new, const char *unit,
                               const char *stand_in, const char *qualifier)
{
    double ratio = ratio_of(old, new, unit);
    return ratio > 0 ? (struct factor){ratio, ""}
                     : (struct factor){ratio_of(old, new, stand_in), qualifier};
}

static void put_factor(struct buffer *out, const char *lead, struct factor factor, const char *name)
{
    double percent = (factor.ratio - 1) * 100;
    buffer_printf(out, "%s%+.1f%% %s%s", lead, fabs(percent) < 0.05 ? 0 : percent, factor.qualifier,
                  name);
}

bool time_split(const struct result *old, const struct result *new, struct buffer *out)
{
    struct factor time = factor_of(old, new, "sec/op", "ns/op", "");
    struct factor work = {ratio_of(old, new, "instructions/op"), ""};
    struct factor cycles = factor_of(old, new, "cycles/op", "est-cycles/op", "estimated ");
    if (time.ratio == 0 || (work.ratio == 0 && cycles.ratio == 0))
        return false;
    put_factor(out, "", time, "time");
    if (work.ratio == 0) {
        put_factor(out, ": ", cycles, "cycles");
    } else {
        put_factor(out, ": ", work, "instructions");
        bool timed = cycles.ratio == 0;
        struct factor pace = {work.ratio / (timed ? time.ratio : cycles.ratio),
                              timed ? "" : cycles.qualifier};
        put_factor(out, ", ", pace, timed ? "instructions a second" : "instructions a cycle");
    }
    struct factor clock = {cycles.ratio / time.ratio, cycles.qualifier};
    if (clock.ratio > 0 && fabs(clock.ratio - 1) >= CLOCK_CHANGE_SHOWN)
        put_factor(out, ", ", clock, "cycles a second");
    return true;
}
