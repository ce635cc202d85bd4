/* Replays a trace through a coarse out-of-order core, to find what its instructions wait for. */
#pragma once

#include "counters/model/stalls.h"

struct core_constants;
struct trace_log;

/* Copies the constants, which come from constants_load. */
struct core_model *core_model_new(const struct core_constants *constants);
void core_model_free(struct core_model *model);

/* Each thread's logs must come in their order. */
void core_model_feed(struct core_model *model, const struct trace_log *log);
/* Ends the warm-up, in which logs only train the predictors and caches, several times as fast. */
void core_model_start(struct core_model *model);
/* How many were fed since the start or, before it, in the warm-up. */
uint64_t core_model_instructions(const struct core_model *model);

void core_model_finish(struct core_model *model, struct stalls *stalls);
