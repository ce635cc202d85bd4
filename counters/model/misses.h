/* Counts the branch and cache misses of a traced program, in total and by instruction. */
#pragma once

#include "counters/model/geometry.h"
#include "counters/trace/log.h"

struct miss_counts {
    uint64_t branches;   /* wrong directions, indirect targets and returns */
    uint64_t splits;     /* loads and stores that lie across two lines */
    uint64_t l1;         /* lines that the L1 data cache lacked; there is no prefetcher */
    uint64_t l2;         /* those of them that the L2 cache lacked too */
    uint64_t last_level; /* those of them that no cache had */
};

struct miss_site {
    const struct trace_mapping *mapping;
    uint64_t address;
    struct miss_counts counts;
};

/* Without `caches`, only branches are modelled. */
struct miss_model *miss_model_new(bool branches, const struct geometry *caches);
/* Only after the tracer that had its sink is closed. */
void miss_model_free(struct miss_model *model);

/* What the log marks as not counted only trains the model. */
struct trace_sink miss_model_sink(struct miss_model *model);
/* Ends the warm-up: the counts return to zero, and the predictors and caches stay as they are. */
void miss_model_start(struct miss_model *model);

struct miss_counts miss_model_total(const struct miss_model *model);
/* The instructions that missed, for the caller to free. */
struct miss_site *miss_model_sites(const struct miss_model *model, size_t *count);
