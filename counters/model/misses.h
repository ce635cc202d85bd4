/* Counts the branch and cache misses of a traced program, in total and by instruction. */
#pragma once

#include "counters/model/geometry.h"

#include <stddef.h>

struct trace_log;

struct miss_counts {
    uint64_t branches;   /* wrong directions, indirect targets and returns */
    uint64_t l1;         /* lines that a load or store did not find in the L1 data cache */
    uint64_t last_level; /* those of them that no cache had */
};

struct miss_site {
    uint32_t process; /* as in the log */
    uint64_t address; /* in that process */
    struct miss_counts counts;
};

/* Without `caches`, only branches are modelled, and the log needs no addresses. */
struct miss_model *miss_model_new(bool branches, const struct geometry *caches);
void miss_model_free(struct miss_model *model);

/* Each thread's logs must come in their order. */
void miss_model_feed(struct miss_model *model, const struct trace_log *log);
/* Ends the warm-up: the counts return to zero, and the predictors and caches stay as they are. */
void miss_model_start(struct miss_model *model);

struct miss_counts miss_model_total(const struct miss_model *model);
/* The instructions that missed, for the caller to free. */
struct miss_site *miss_model_sites(const struct miss_model *model, size_t *count);
