/* The budget of the callgrind pass. */
#include "runner/instruments/callgrind/size.h"

#include "base/clock.h"

#include <math.h>

/* For all the lines of a job. Callgrind takes about half the time for that many instructions. */
#define BUDGET_INSTRUCTIONS 25e6
#define BUDGET_NS ((double)SECOND)
/* A short -benchtime asks for a quick run. */
#define INSTRUCTIONS_PER_BENCHTIME_NS 0.1

enum { TYPICAL_SLOWDOWN = 100, PROBE_GROWTH = 10, MOST_EXTRAPOLATION = 50 };
enum { SHORT_BATCH = 10, SHORT_INSTRUCTIONS = 100000 };

/* To 1, 2 or 5 times a power of ten, so that small differences give the same size. */
static uint64_t round_down(double iterations)
{
    uint64_t power = 1;
    while ((double)power * 10 <= iterations)
        power *= 10;
    double digit = iterations / (double)power;
    return power * (digit >= 5 ? 5 : digit >= 2 ? 2 : 1);
}

uint64_t model_batch_size(struct benchtime benchtime, uint64_t lines, struct model_probe probe)
{
    double iterations = (double)probe.iterations;
    double by_time = BUDGET_NS / (double)lines * iterations / fmax((double)probe.wall_ns, 1);
    if (benchtime.iterations && (double)benchtime.iterations <= by_time)
        return benchtime.iterations;

    double budget = BUDGET_INSTRUCTIONS / (double)lines;
    if (benchtime.ns)
        budget = fmin(budget, (double)benchtime.ns * INSTRUCTIONS_PER_BENCHTIME_NS);
    return round_down(fmin(by_time, budget / fmax((double)probe.instructions / iterations, 1)));
}

uint64_t model_lengthen(uint64_t size, uint64_t lines, struct model_probe probe)
{
    struct benchtime longer = {.iterations = size * SHORT_BATCH};
    bool is_short =
        size < SHORT_BATCH && probe.instructions / probe.iterations * size < SHORT_INSTRUCTIONS;
    return is_short && model_batch_size(longer, lines, probe) == longer.iterations
               ? longer.iterations
               : size;
}

uint64_t model_next_probe(struct benchtime benchtime, uint64_t lines, struct model_probe probe)
{
    uint64_t size = model_batch_size(benchtime, lines, probe);
    bool enough = size <= probe.iterations * MOST_EXTRAPOLATION;
    /* In a short probe the edges take most of the time, and would hide that all of Nx fits. */
    if (size < benchtime.iterations && probe.wall_ns < MILLISECOND)
        enough = false;
    return enough ? 0 : probe.iterations * PROBE_GROWTH;
}

bool model_is_slow(double native_ns)
{
    return native_ns * TYPICAL_SLOWDOWN > BUDGET_NS;
}
