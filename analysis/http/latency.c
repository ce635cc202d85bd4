/* A log-linear histogram: a value's bucket is its exponent followed by its leading bits. */
#include "analysis/http/latency.h"

#include <sys/param.h>

static size_t bucket_of(uint64_t ns)
{
    if (ns >> LATENCY_BITS == 0)
        return ns;
    unsigned shift = (unsigned)(63 - __builtin_clzll(ns) - LATENCY_BITS);
    return ((size_t)shift << LATENCY_BITS) + (ns >> shift);
}

static uint64_t middle_of(size_t bucket)
{
    if (bucket >> LATENCY_BITS == 0)
        return bucket;
    size_t shift = (bucket >> LATENCY_BITS) - 1;
    return ((bucket - (shift << LATENCY_BITS)) << shift) + (UINT64_C(1) << shift) / 2;
}

void latencies_add(struct latencies *latencies, uint64_t ns)
{
    latencies->fastest = latencies->count ? MIN(latencies->fastest, ns) : ns;
    latencies->slowest = MAX(latencies->slowest, ns);
    latencies->count++;
    latencies->sum += (double)ns;
    latencies->buckets[bucket_of(ns)]++;
}

uint64_t latencies_percentile(const struct latencies *latencies, unsigned permille)
{
    uint64_t rank = (latencies->count * permille + 999) / 1000;
    if (rank >= latencies->count)
        return latencies->slowest;
    size_t bucket = 0;
    for (uint64_t seen = latencies->buckets[0]; seen < rank;)
        seen += latencies->buckets[++bucket];
    return MIN(MAX(middle_of(bucket), latencies->fastest), latencies->slowest);
}

uint64_t latencies_up_to(const struct latencies *latencies, uint64_t ns)
{
    uint64_t count = 0;
    for (size_t bucket = 0; bucket <= bucket_of(ns); bucket++)
        count += latencies->buckets[bucket];
    return count;
}
