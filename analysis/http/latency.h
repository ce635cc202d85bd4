/* A distribution of latencies in fixed memory, each kept to within 0.1%. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Each power of two is cut into 2^LATENCY_BITS buckets. */
enum { LATENCY_BITS = 9, LATENCY_BUCKETS = (64 - LATENCY_BITS + 1) << LATENCY_BITS };

/* Starts zeroed. All times are in nanoseconds; all but the buckets are exact. */
struct latencies {
    uint64_t count, fastest, slowest;
    double sum;
    uint64_t buckets[LATENCY_BUCKETS];
};

void latencies_add(struct latencies *latencies, uint64_t ns);

static inline double latencies_mean(const struct latencies *latencies)
{
    return latencies->sum / (double)latencies->count;
}

/* The least latency that this many thousandths of the requests did not exceed. */
uint64_t latencies_percentile(const struct latencies *latencies, unsigned permille);

/* How many latencies were no longer than `ns`. */
uint64_t latencies_up_to(const struct latencies *latencies, uint64_t ns);
