/* What has been counted since it was last taken, by original addresses. */
#pragma once

#include "counters/trace/code/cache.h"
#include "counters/trace/tracer.h"

/* Starts zeroed. */
struct trace_sums {
    struct hash threads, sites, edges;
};

/* `thread.instructions` is ignored. `count` may be negative, to take back what did not run. */
void sums_add_thread(struct trace_sums *sums, struct trace_thread_count thread, int64_t count);
void sums_add_edge(struct trace_sums *sums, struct trace_edge edge, int64_t count);
/* Adds to each of the block's instructions. `cuts` is as in struct code_block. */
void sums_add_block(struct trace_sums *sums, const struct trace_block *block,
                    const struct trace_frame *caller, int64_t runs, const int64_t *cuts);

/* Moves the runs of a cache's blocks into the edges and, if asked, into the sites. */
void sums_fold(struct trace_sums *sums, struct code_cache *cache, bool sites);

/* Both leave the sums empty. */
void sums_take(struct trace_sums *sums, struct trace_counts *counts);
void sums_free(struct trace_sums *sums);
