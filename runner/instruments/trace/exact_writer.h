/* Gathers the tracer's counts into the profile that pprof/exact.h describes. */
#pragma once

#include "counters/model/misses.h"
#include "counters/trace/tracer.h"
#include "pprof/profile.h"

/* Each has all that the one before has. */
enum exact_detail { EXACT_FLAT, EXACT_WITH_CALLERS, EXACT_WITH_MISSES };

/* With misses, a worker's profile covers only the ops that were modelled. */
struct exact_writer *exact_writer_new(enum exact_detail detail);
void exact_writer_free(struct exact_writer *writer);
enum exact_detail exact_writer_detail(const struct exact_writer *writer);

/* These add `weight` times the counts, so a negative one subtracts. The tracer must be open. */
void exact_writer_add(struct exact_writer *writer, const struct trace_counts *counts,
                      int64_t weight);
void exact_writer_add_misses(struct exact_writer *writer, const struct miss_model *model,
                             int64_t weight);

/* Makes samples of what was added since the last call, or drops it if there are no ops. */
void exact_writer_commit(struct exact_writer *writer, const char *benchmark, uint64_t ops);

/* Hands over the profile, and frees the writer. */
struct profile *exact_writer_finish(struct exact_writer *writer);
