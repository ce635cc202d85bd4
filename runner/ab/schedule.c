/*
 * Short turns cancel the machine's noise best. But a side whose data the other side evicts starts
 * each turn cold, so it gets longer lead-ins.
 */
#include "runner/ab/schedule.h"

#include "base/clock.h"
#include "base/memory.h"

#include <math.h>
#include <sys/param.h>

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

/* The time beyond the usual, in ops that cost over twice as much; else 0. */
static double excess_ns(double ns, uint64_t ops, double usual)
{
    return ops && ns > 2 * usual * (double)ops ? ns - usual * (double)ops : 0;
}

uint64_t schedule_head(uint64_t ops, uint64_t threads)
{
    return ops < 8 * threads ? 0 : MAX(ops / 32 / threads, 1) * threads;
}

/*
 * A cost that comes every so many ops falls on the heads by their small share of the ops. One that
 * comes on a timer falls on them about half the time, since a side waits as long as it runs.
 */
static bool costs_gather_in_heads(const struct slice_log *log)
{
    const double real_share = 0.01, like_a_timer = 0.3;
    double usual = median_cost(log), total = 0, heads = 0, rests = 0, largest = 0;
    for (size_t i = 0; i < log->count; i++) {
        const struct logged_slice *slice = &log->slices[i];
        double ns = slice->ns_per_op * (double)slice->ops, head_ns = (double)slice->head_ns;
        double head = excess_ns(head_ns, slice->head_ops, usual);
        total += ns;
        heads += head;
        rests += excess_ns(ns - head_ns, slice->ops - slice->head_ops, usual);
        largest = fmax(largest, head);
    }
    bool repeats = heads > 1.5 * largest;
    return repeats && heads > real_share * total && heads > like_a_timer * (heads + rests);
}

/*
 * A cold start makes every slice after a wait a little slower, which moves the median of the
 * differences. Work that fell due makes some of them much slower, which moves only the mean, or
 * most of them by more than a cold start that the length of turns has allowed for.
 */
static bool costs_follow_waits(const struct slice_log *log)
{
    const double real_share = 0.02, beyond_cold = 0.1, sure_errors = 4;
    const size_t least_count = 30;
    double usual = median_cost(log), sum = 0, squares = 0;
    double *differences = xcalloc(log->count + 1, sizeof *differences);
    size_t count = 0;
    for (size_t i = 1; i < log->count && usual > 0; i++) {
        if (!log->slices[i].again || log->slices[i - 1].again)
            continue;
        double difference = (log->slices[i - 1].ns_per_op - log->slices[i].ns_per_op) / usual;
        differences[count++] = difference;
        sum += difference;
        squares += difference * difference;
    }
    ARRAY_SORT(differences, count, order_doubles);
    double median = differences[count / 2], n = (double)count;
    free(differences);
    if (count < least_count)
        return false;
    double mean = sum / n, error = sqrt(fmax(0, squares / n - mean * mean) / n);
    return (mean - median > real_share || mean > beyond_cold) && mean > sure_errors * error;
}

bool schedule_learn_clock(struct schedule *schedule, const struct slice_log logs[SIDES])
{
    bool found = costs_gather_in_heads(&logs[OLD]) || costs_gather_in_heads(&logs[NEW]);
    schedule->follows_clock |= found;
    schedule->waits_cost |=
        !found && (costs_follow_waits(&logs[OLD]) || costs_follow_waits(&logs[NEW]));
    return !found;
}

static double slice_excess_ns(const struct logged_slice *slice, double usual)
{
    return excess_ns(slice->ns_per_op * (double)slice->ops, slice->ops, usual);
}

struct rare_costs slice_log_rare_costs(const struct slice_log *log)
{
    const double real_share = 0.01, like_the_largest = 0.25, even = 1.5;
    double usual = median_cost(log), total = 0, largest = 0, rare = 0;
    for (size_t i = 0; i < log->count; i++) {
        total += log->slices[i].ns_per_op * (double)log->slices[i].ops;
        largest = fmax(largest, slice_excess_ns(&log->slices[i], usual));
    }
    uint64_t count = 0, first = 0, last = 0;
    double *gaps = xcalloc(log->count + 1, sizeof *gaps);
    for (size_t i = 0; i < log->count; i++) {
        if (slice_excess_ns(&log->slices[i], usual) <= like_the_largest * largest)
            continue;
        rare += slice_excess_ns(&log->slices[i], usual);
        if (count)
            gaps[count - 1] = (double)(log->slices[i].end - last);
        last = log->slices[i].end;
        first = count++ ? first : last;
    }
    struct rare_costs costs = {0};
    if (usual > 0 && rare > real_share * total) {
        size_t gap_count = count - 1;
        ARRAY_SORT(gaps, gap_count, order_doubles);
        costs = (struct rare_costs){gap_count ? (last - first) / gap_count : first, rare / usual,
                                    gap_count >= 3 && gaps[gap_count - 1 - gap_count / 4] <
                                                          even * gaps[gap_count / 4]};
    }
    free(gaps);
    return costs;
}

/* A side waits about as long as it runs, so a timer gives it half as many alone. */
bool rare_costs_follow_clock(const struct rare_costs by_turns[SIDES],
                             const struct rare_costs alone[SIDES])
{
    const double clearly_fewer = 0.75;
    return alone[OLD].ops + alone[NEW].ops <
           clearly_fewer * (by_turns[OLD].ops + by_turns[NEW].ops);
}
