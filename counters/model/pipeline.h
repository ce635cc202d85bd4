/* When each instruction of one core is dispatched, is done and retires, in every variant. */
#pragma once

#include "counters/model/blame.h"
#include "counters/model/blocks.h"
#include "counters/model/costs.h"

/* Borrows the costs. Release it with free(). */
struct pipeline *pipeline_new(const struct variant_costs *costs);

/*
 * These add to the counts of `sites`, which may move between calls. An instruction is a call of
 * pipeline_begin, one of pipeline_line for each line that it touches, one of pipeline_load for each
 * span that it reads, pipeline_execute, pipeline_store for each that it writes, and
 * pipeline_retire.
 */
void pipeline_begin(struct pipeline *pipeline, const struct core_instruction *instruction,
                    struct site_state *sites, uint32_t site);
void pipeline_line(struct pipeline *pipeline, uint64_t line, struct line_outcome outcome,
                   const struct trace_access *access);
void pipeline_load(struct pipeline *pipeline, struct byte_span span);
void pipeline_execute(struct pipeline *pipeline);
void pipeline_store(struct pipeline *pipeline, struct byte_span span);
void pipeline_retire(struct pipeline *pipeline);

/* Says where the last instruction of a block went. */
void pipeline_branch(struct pipeline *pipeline, struct site_state *sites, enum operation redirect,
                     bool mispredicted);

/* Brings the counts up to date, and returns the cycles so far. */
double pipeline_settle(struct pipeline *pipeline, struct site_state *sites);
