/* Batch sizes. Whether a batch counts is settled before it runs, but for one long first op. */
#include "runner/target/pace.h"

#include "base/clock.h"

#include <math.h>
#include <sys/param.h>

enum { SLICES = 10, GROWTH = 100 };
#define LONGEST_SLICE (100 * MILLISECOND)

struct pace pace_start(struct benchtime benchtime, unsigned threads)
{
    return (struct pace){.benchtime = benchtime,
                         .least = threads,
                         .next = benchtime.iterations ? benchtime.iterations : threads,
                         .warm = benchtime.iterations > 0};
}

uint64_t pace_effort(uint64_t timed_ns, uint64_t wall_ns)
{
    return MAX(timed_ns, wall_ns / PACE_WALL_FACTOR);
}

uint64_t pace_fit(double op_ns, double goal_ns, uint64_t threads)
{
    uint64_t ops = (uint64_t)fmin(goal_ns / op_ns, (double)PACE_MAX_ITERATIONS);
    return ops - ops % threads;
}

uint64_t pace_grow(double op_ns, double goal_ns, uint64_t threads, uint64_t most)
{
    uint64_t ops = pace_fit(op_ns, goal_ns, threads);
    return MIN(MAX(ops, threads), most);
}

bool pace_record(struct pace *pace, uint64_t timed_ns, uint64_t wall_ns)
{
    uint64_t ran = pace->next, effort_ns = pace_effort(timed_ns, wall_ns);
    uint64_t wanted_ns = pace->benchtime.ns;
    /* Only a first op that is costly to repeat counts cold: a later long batch met a stall. */
    bool counts = pace->warm || (!pace->started && effort_ns >= MAX(wanted_ns, LONGEST_SLICE));
    pace->started = true;
    if (counts) {
        pace->iterations += ran;
        pace->effort_ns += effort_ns;
    }
    if (pace->effort_ns >= wanted_ns || pace->iterations >= PACE_MAX_ITERATIONS) {
        pace->next = 0;
        return counts;
    }
    uint64_t slice_ns = MIN(wanted_ns / SLICES + 1, LONGEST_SLICE);
    uint64_t rest_ns = wanted_ns - pace->effort_ns + slice_ns / 50;
    uint64_t size = pace_grow((double)MAX(effort_ns, 1) / (double)ran,
                              (double)MIN(slice_ns, rest_ns), pace->least, GROWTH * ran);
    pace->warm |= size < GROWTH * ran;
    pace->next = MIN(size, PACE_MAX_ITERATIONS - pace->iterations);
    return counts;
}
