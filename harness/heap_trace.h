/* Records the timed region's allocations, and their ends, in the heap log. */
#pragma once

#include "harness/heap_log.h"

#include <stdbool.h>
#include <stddef.h>

/* Set for good once tracing has begun. */
extern bool heap_tracing __attribute__((visibility("hidden")));

/* At an edge of the measured region, for all threads or the calling one. The first call begins. */
void heap_trace_edge(bool opening, bool all_threads);

/* Around what the harness itself allocates on this thread. */
void heap_trace_ignore(bool ignore);

/* Call before the block is freed. Returns its site, or NULL if it was not recorded. */
struct heap_site *heap_trace_freed(void *memory);

/*
 * An operator new may go on to another, and to malloc. The outermost one, for which this is true,
 * calls heap_trace_new_done, and the allocation is recorded once.
 */
bool heap_trace_new_begins(void);
void heap_trace_new_done(void *memory, size_t size);
