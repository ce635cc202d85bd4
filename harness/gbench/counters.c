/* Applies each counter's flags, but for the division by time, which the supervisor knows. */
#include "harness/gbench/counters.h"

#include <benchmark/cperf/library.h>

#include <stdlib.h>
#include <string.h>

struct call_totals {
    struct user_counter {
        char *name;
        double value;
        unsigned flags;
    } * counters;
    size_t count;
    uint64_t iterations;
    int64_t complexity_n;
    char *label;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct call_totals current, kept;

void cperf_gbench_counter_(const char *name, double value, unsigned flags)
{
    pthread_mutex_lock(&lock);
    size_t at = 0;
    while (at < current.count && strcmp(current.counters[at].name, name) != 0)
        at++;
    if (at == current.count) {
        current.counters = registry_grown(current.counters, at, sizeof *current.counters);
        current.counters[current.count++] =
            (struct user_counter){registry_checked(strdup(name)), 0, flags};
    }
    current.counters[at].value += value;
    pthread_mutex_unlock(&lock);
}

void cperf_gbench_outcome_(const char *label, int64_t complexity_n)
{
    pthread_mutex_lock(&lock);
    if (*label) {
        free(current.label);
        current.label = registry_checked(strdup(label));
    }
    current.complexity_n += complexity_n;
    pthread_mutex_unlock(&lock);
}

void counters_add_iterations(uint64_t iterations)
{
    pthread_mutex_lock(&lock);
    current.iterations += iterations;
    pthread_mutex_unlock(&lock);
}

void counters_end_call(void)
{
    struct call_totals dropped = current;
    if (current.iterations >= kept.iterations) {
        dropped = kept;
        kept = current;
    }
    for (size_t i = 0; i < dropped.count; i++)
        free(dropped.counters[i].name);
    free(dropped.counters);
    free(dropped.label);
    current = (struct call_totals){0};
}

static struct wire_counter finish(const struct user_counter *counter, unsigned threads)
{
    double value = counter->value, iterations = (double)kept.iterations;
    unsigned flags = counter->flags;
    if (flags & CPERF_GBENCH_PER_THREAD_)
        value /= threads;
    if (flags & CPERF_GBENCH_TIMES_ITERATIONS_)
        value *= iterations;
    if (flags & CPERF_GBENCH_PER_ITERATION_)
        value /= iterations;
    bool is_rate = flags & CPERF_GBENCH_RATE_, inverted = flags & CPERF_GBENCH_INVERTED_;
    return (struct wire_counter){is_rate ? value / iterations : value, is_rate, inverted};
}

void counters_send(cperf_bench *b, double (*curve)(int64_t))
{
    if (kept.count > WIRE_MAX_METRICS)
        cperf_fail(b, "a benchmark may have %d counters at most", WIRE_MAX_METRICS);
    struct wire_outcome outcome = {0, (double)kept.complexity_n,
                                   curve ? curve(kept.complexity_n) : 0};
    for (size_t i = 0; i < kept.count; i++) {
        struct wire_counter counter = finish(&kept.counters[i], b->threads);
        b->driver->tell(WIRE_COUNTER, &counter, sizeof counter, kept.counters[i].name, NULL);
        bool per_iteration = kept.counters[i].flags & CPERF_GBENCH_PER_ITERATION_;
        if (per_iteration == counter.is_rate) /* it may depend on the length of the run */
            outcome.iterations = kept.iterations;
    }
    b->driver->tell(WIRE_OUTCOME, &outcome, sizeof outcome, kept.label ? kept.label : "", NULL);
}
