/* Holds changes against limits. */
#include "stats/limit.h"

#include "stats/utest.h"

#include <math.h>

/* So that 100 to 102 is within 2%, whatever tidying and division rounded to. */
#define ROUNDING 1e-12

bool limit_exceeded(struct limit limit, double old, double rise)
{
    double worsening = limit.worse ? limit.worse * rise : fabs(rise);
    double allowed = limit.relative ? limit.amount * fabs(old) : limit.amount;
    return worsening > allowed + (allowed > 0 ? ROUNDING * fabs(old) : 0);
}

double limit_worse_end(struct limit limit, double low, double high)
{
    return limit.worse < 0 || (limit.worse == 0 && -low > high) ? low : high;
}

struct heap_use amortized_allowance(struct heap_use old, struct heap_use new)
{
    /* A buffer that doubles up to any size that fits in memory; but never one more in each op. */
    const double few_dozen = 48, most_in_an_op = 0.5;
    struct heap_use allowed = {0};
    double fewer = fmin(old.iterations, new.iterations);
    if (old.iterations == new.iterations || !(fewer > 0))
        return allowed;
    allowed.allocations = fmin(few_dozen / fewer, most_in_an_op);
    /* Such a buffer has just doubled, or is about to. */
    if (old.allocations > 0 && fmax(old.allocations, new.allocations) < most_in_an_op)
        allowed.bytes =
            old.bytes * fmin(allowed.allocations / old.allocations, 2 * old.iterations / fewer - 1);
    return allowed;
}

double failure_mean(struct failure_rates rates)
{
    double mean = 0; /* a running one keeps equal rates exact */
    for (size_t i = 0; i < rates.count; i++)
        mean += (rates.values[i] - mean) / (double)(i + 1);
    return mean;
}

bool failures_rose(struct failure_rates old, struct failure_rates new, double alpha)
{
    double mean = failure_mean(new);
    if (!new.count || mean <= failure_mean(old) * (1 + ROUNDING))
        return false;
    return !old.count || mean > old.values[old.count - 1] ||
           utest_least_p(old.count, new.count) > alpha ||
           utest_p(old.values, old.count, new.values, new.count) <= alpha;
}
