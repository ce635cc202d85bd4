/* Replays a trace through a coarse out-of-order core, to find what its instructions wait for. */
#pragma once

#include "counters/model/stalls.h"

struct core_constants;

/* Copies the constants, which come from constants_load. */
struct core_model *core_model_new(const struct core_constants *constants);
/* Only after the tracer that had its sink is closed. */
void core_model_free(struct core_model *model);

/* The log must have addresses. What it marks as not counted only trains predictors and caches. */
struct trace_sink core_model_sink(struct core_model *model);
/*
 * Ends the warm-up, in which the whole log only trains them, several times as fast. After about
 * `limit` more instructions the rest of the log is skipped. So it is after 256 MiB of `rep`,
 * which counts as reaching the limit.
 */
void core_model_start(struct core_model *model, uint64_t limit);
/* How many counted ones were replayed since the start or, before it, in the warm-up. */
uint64_t core_model_instructions(const struct core_model *model);

/* Call it while the tracer is open. */
void core_model_finish(struct core_model *model, struct stalls *stalls);
