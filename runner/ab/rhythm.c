/*
 * Short turns cancel the machine's noise best, but two things would bias them. A side whose data
 * the other side evicts starts each turn cold, so it gets longer lead-ins. A side with a rare cost
 * would meet it at the same point of every fresh process, so its pairs start at spread-out points.
 */
#include "runner/ab/rhythm.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>

static const struct turn_length levels[] = {
    {100 * MICROSECOND, 500 * MICROSECOND},
    {1 * MILLISECOND, 2 * MILLISECOND},
    {4 * MILLISECOND, 6 * MILLISECOND},
    {16 * MILLISECOND, 16 * MILLISECOND},
};

struct turn_length rhythm_turn(const struct rhythm *rhythm, enum company company)
{
    if (company == WHOLE_RUNS)
        return (struct turn_length){0, 20 * MILLISECOND};
    /* Waking threads takes tens of microseconds, which must stay a small part of a slice. */
    if (company == THREADS_OR_SLEEPS && rhythm->level < COUNT_OF(levels) - 1)
        return (struct turn_length){levels[rhythm->level].lead_in_ns, 10 * MILLISECOND};
    return levels[rhythm->level];
}

bool rhythm_has_rare_cost(const struct rhythm *rhythm)
{
    return 2 * rhythm->lumpy_pairs > rhythm->pairs;
}

double rhythm_head_start(const struct rhythm *rhythm)
{
    const double golden = 0.6180339887498949; /* its multiples spread evenly at any count */
    return rhythm_has_rare_cost(rhythm) ? fmod(rhythm->pairs * golden, 1) : 0;
}

/* Compares each slice that followed the other side with the next, where that was its own again. */
static bool starts_cold(const struct slice_log *log)
{
    const double noticeable = 1.003, plain = 1.05, sure_deviations = 2.6;
    double *ratios = xcalloc(log->count, sizeof *ratios);
    size_t count = 0, slower = 0;
    for (size_t i = 1; i < log->count; i++) {
        if (log->slices[i].again && log->slices[i].ns_per_op > 0) {
            ratios[count] = log->slices[i - 1].ns_per_op / log->slices[i].ns_per_op;
            slower += ratios[count++] > 1;
        }
    }
    ARRAY_SORT(ratios, count, order_doubles);
    double surplus = 2 * (double)slower - (double)count;
    bool cold = count >= 3 &&
                (ratios[count / 4] > plain || (ratios[count / 2] > noticeable &&
                                               surplus > sure_deviations * sqrt((double)count)));
    free(ratios);
    return cold;
}

/* Whether slices of several times the usual cost hold a real share of the time. */
static bool is_lumpy(const struct slice_log *log)
{
    const double far_above = 3, real_share = 0.02;
    double *costs = xcalloc(log->count, sizeof *costs), total = 0, lumps = 0;
    for (size_t i = 0; i < log->count; i++)
        costs[i] = log->slices[i].ns_per_op;
    ARRAY_SORT(costs, log->count, order_doubles);
    for (size_t i = 0; i < log->count; i++) {
        double ns = log->slices[i].ns_per_op * (double)log->slices[i].iterations;
        total += ns;
        lumps += log->slices[i].ns_per_op > far_above * costs[log->count / 2] ? ns : 0;
    }
    free(costs);
    return lumps > real_share * total;
}

bool rhythm_learn(struct rhythm *rhythm, const struct slice_log logs[2])
{
    if (!rhythm->settled && rhythm->level + 1 < COUNT_OF(levels) &&
        (starts_cold(&logs[0]) || starts_cold(&logs[1]))) {
        rhythm->level++;
        return false;
    }
    rhythm->settled = true;
    rhythm->pairs++;
    rhythm->lumpy_pairs += is_lumpy(&logs[0]) || is_lumpy(&logs[1]);
    return true;
}
