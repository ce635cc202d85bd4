/* Says what became of each access of one core: where its line was, and what it follows on. */
#pragma once

#include "counters/model/caches.h"
#include "counters/model/constants.h"

/* The steps between one instruction's addresses. Starts zeroed. */
struct stride_watch {
    uint64_t last, steps, steady_steps;
    int64_t stride;
    uint8_t confidence;
};

void stride_watch_add(struct stride_watch *watch, uint64_t address);
/* The stride of most steps, or 0. */
int64_t stride_watch_usual(const struct stride_watch *watch);

/* Bit-fields keep it in a register. Through memory, returning it blocks a store's forwarding. */
struct line_outcome {
    enum cache_level level : 8;
    enum miss_pattern pattern : 8;
    bool prefetched : 1;     /* a prefetcher hides the latency, if not the traffic */
    unsigned tlb_misses : 8; /* how many levels lacked the page */
};

enum { FILL_BITS = 14 };

struct data_side {
    struct private_caches caches;
    struct lru_cache tlbs[TLB_LEVELS];
    uint64_t last_page, fill_count;
    struct line_fill {
        uint64_t line, number;
    } fills[1 << FILL_BITS]; /* when lines last came into L1 */
};

void data_side_init(struct data_side *side, const struct core_constants *constants);
void data_side_free(struct data_side *side);
struct line_outcome data_side_access(struct data_side *side, struct shared_memory *memory,
                                     uint64_t line, const struct stride_watch *watch);
