/* What is read where the measured region opens (start, resume) and closes (pause, stop). */
#pragma once

#include "harness/heap.h"
#include "harness/protocol.h"

#include <stdbool.h>

/* Opening subtracts each reading and closing adds it, so that a sum is what lay between. */
struct thread_sums {
    struct heap_totals heap;
    uint64_t cpu_ns, page_faults, context_switches;
    bool counters_failed;
    uint64_t counter_words;
    uint64_t counters[WIRE_COUNTER_WORDS];
};

/* One thread of a parallel benchmark pauses alone; the counters cannot tell it from the rest. */
enum edge_scope { WHOLE_PROCESS, THIS_THREAD };

void edge_open(struct thread_sums *sums, uint32_t run_flags, enum edge_scope scope);
void edge_close(struct thread_sums *sums, uint32_t run_flags, enum edge_scope scope);

/* Around a whole batch, on its first thread. */
void schedule_open(struct wire_batch *batch);
void schedule_close(struct wire_batch *batch);

void thread_sums_add(const struct thread_sums *sums, struct wire_batch *batch);
