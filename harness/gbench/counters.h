/* The user's counters, label and complexity, summed over the threads of one call. */
#pragma once

#include "harness/loop.h"

void counters_add_iterations(uint64_t iterations);

/* On one thread, once all have returned. Of several calls, the longest is kept. */
void counters_end_call(void);

/* `curve` is the family's own complexity function, or NULL. */
void counters_send(cperf_bench *b, double (*curve)(int64_t));
