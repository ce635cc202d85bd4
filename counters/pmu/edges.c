/* The arithmetic of the edges. */
#include "counters/pmu/edges.h"

#include "base/memory.h"

#include <math.h>

struct amounts amounts_median(const struct amounts probes[EDGE_PROBES])
{
    struct amounts median;
    for (size_t at = 0; at < COUNT_OF(median.of); at++) {
        double values[EDGE_PROBES];
        for (size_t i = 0; i < EDGE_PROBES; i++)
            values[i] = probes[i].of[at];
        qsort(values, EDGE_PROBES, sizeof *values, order_doubles);
        median.of[at] = values[EDGE_PROBES / 2];
    }
    return median;
}

void amounts_add(struct amounts *sum, const struct amounts *more, double factor)
{
    for (size_t at = 0; at < COUNT_OF(sum->of); at++)
        sum->of[at] += factor * more->of[at];
}

static double overhead(const struct edge_sums *sums, size_t at)
{
    return (double)sums->batches * sums->start_and_stop.of[at] +
           (double)sums->pauses * sums->pause_and_resume.of[at];
}

static double per_op(const struct edge_sums *sums, size_t at)
{
    return fmax(0, sums->counted.of[at] - overhead(sums, at)) / (double)sums->iterations;
}

struct amounts edges_per_op(const struct edge_sums *sums)
{
    struct amounts amounts;
    for (size_t at = 0; at < COUNT_OF(amounts.of); at++)
        amounts.of[at] = per_op(sums, at);
    return amounts;
}

/*
 * Reading CPU time takes a microsecond or so, and that varies by more than a short region lasts.
 * But a region so short has no time to sleep in, so its wall time is the sharper measure.
 */
double edges_cpu_ns_per_op(const struct edge_sums *sums, size_t at)
{
    if ((double)sums->timed_ns < 2 * overhead(sums, at))
        return fmin((double)sums->timed_ns, sums->counted.of[at]) / (double)sums->iterations;
    return per_op(sums, at);
}

/* Turbo moves the clock by a few percent. A larger gap is a disturbance, which only slows. */
double clock_between(double before_ghz, double after_ghz)
{
    double fast = fmax(before_ghz, after_ghz), slow = fmin(before_ghz, after_ghz);
    return slow < 0.9 * fast ? fast : (fast + slow) / 2;
}
