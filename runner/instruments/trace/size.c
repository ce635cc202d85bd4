/* Turns budgets into ops. */
#include "runner/instruments/trace/size.h"

#include <math.h>
#include <sys/param.h>

enum {
    INSTRUCTIONS_PER_NS = 4, /* of budget */
    PORTABLE_STRETCH = 20,   /* how far time may overrun its budget before it decides */
    TRAINING_OPS = 10,       /* after which a predictor has learnt what it can of an op */
    PROBE_GROWTH = 10,
    MOST_EXTRAPOLATION = 200,
};
#define LONGEST_WARM_UP (40 * MILLISECOND)

/* To 1, 2 or 5 times a power of ten, so that small differences give the same size. */
static uint64_t round_down(double ops)
{
    uint64_t power = 1;
    while ((double)power * 10 <= ops)
        power *= 10;
    double digit = ops / (double)power;
    return power * (digit >= 5 ? 5 : digit >= 2 ? 2 : 1);
}

static double fitting(struct op_cost cost, uint64_t budget_ns)
{
    double by_time = (double)budget_ns / fmax(cost.ns, 0.1);
    if (cost.instructions <= 0)
        return by_time;
    return fmin(by_time * (cost.portable ? PORTABLE_STRETCH : 1),
                (double)budget_ns * INSTRUCTIONS_PER_NS / cost.instructions);
}

uint64_t ops_within(struct op_cost cost, uint64_t budget_ns)
{
    return round_down(fitting(cost, budget_ns));
}

uint64_t ops_to_probe(struct op_cost cost, uint64_t budget_ns, uint64_t last)
{
    return ops_within(cost, budget_ns) > last * MOST_EXTRAPOLATION ? last * PROBE_GROWTH : 0;
}

uint64_t ops_to_warm_up(struct op_cost cost)
{
    if (fitting(cost, LONGEST_WARM_UP) < 1)
        return 0;
    return MAX(ops_within(cost, WARM_UP_BUDGET),
               MIN(ops_within(cost, LONGEST_WARM_UP), TRAINING_OPS));
}
