/*
 * Short turns cancel the machine's noise best. But a side whose data the other side evicts starts
 * each turn cold, so it gets longer lead-ins.
 */
#include "runner/ab/schedule.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>

static const struct {
    struct turn_length turn;
    uint64_t unbroken_ns;
} levels[] = {
    {{100 * MICROSECOND, 500 * MICROSECOND}, 2 * MILLISECOND},
    {{1 * MILLISECOND, 2 * MILLISECOND}, 16 * MILLISECOND},
    {{4 * MILLISECOND, 6 * MILLISECOND}, 50 * MILLISECOND},
    {{16 * MILLISECOND, 16 * MILLISECOND}, 125 * MILLISECOND},
};

struct turn_length schedule_turn(const struct schedule *schedule, enum batch_kind kind,
                                 bool unbroken)
{
    /* Waking threads takes tens of microseconds, which must stay a small part of a slice. */
    const uint64_t threaded_ns = 10 * MILLISECOND, process_ns = 20 * MILLISECOND;
    struct turn_length turn = levels[schedule->level].turn;
    if (kind == WHOLE_PROCESS)
        return (struct turn_length){0, process_ns};
    if (unbroken)
        turn = (struct turn_length){0, levels[schedule->level].unbroken_ns};
    if (kind == THREADS_OR_SLEEPS && turn.slice_ns < threaded_ns)
        turn.slice_ns = threaded_ns;
    return turn;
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

bool schedule_learn(struct schedule *schedule, const struct slice_log logs[SIDES])
{
    if (!schedule->settled && schedule->level + 1 < COUNT_OF(levels) &&
        (starts_cold(&logs[OLD]) || starts_cold(&logs[NEW]))) {
        schedule->level++;
        return false;
    }
    schedule->settled = true;
    return true;
}

static double median_cost(const struct slice_log *log)
{
    double *costs = xcalloc(log->count + 1, sizeof *costs);
    for (size_t i = 0; i < log->count; i++)
        costs[i] = log->slices[i].ns_per_op;
    ARRAY_SORT(costs, log->count, order_doubles);
    double median = costs[log->count / 2];
    free(costs);
    return median;
}

/* The time beyond the usual, in a slice that cost over twice as much; else 0. */
static double excess_ns(const struct logged_slice *slice, double usual)
{
    return slice->ns_per_op > 2 * usual ? (slice->ns_per_op - usual) * (double)slice->ops : 0;
}

uint64_t slice_log_period(const struct slice_log *log)
{
    const double real_share = 0.01, like_the_largest = 0.25;
    double usual = median_cost(log), total = 0, largest = 0, rare = 0;
    for (size_t i = 0; i < log->count; i++) {
        total += log->slices[i].ns_per_op * (double)log->slices[i].ops;
        largest = fmax(largest, excess_ns(&log->slices[i], usual));
    }
    uint64_t count = 0, first = 0, last = 0;
    for (size_t i = 0; i < log->count; i++) {
        if (excess_ns(&log->slices[i], usual) <= like_the_largest * largest)
            continue;
        rare += excess_ns(&log->slices[i], usual);
        last = log->slices[i].end;
        first = count++ ? first : last;
    }
    return rare <= real_share * total ? 0 : count > 1 ? (last - first) / (count - 1) : first;
}
