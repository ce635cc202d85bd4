/* The probed constants as each variant of the replay sees them: with its cause made free. */
#pragma once

#include "counters/model/constants.h"
#include "counters/model/cycles.h"

struct variant_costs {
    struct cycles applies[STALL_COUNT]; /* 0 where that cause is free, else 1 */
    struct cycles latency[OP_COUNT], interval[OP_COUNT];
    struct cycles miss_latency[LEVEL_COUNT], miss_interval[LEVEL_COUNT][PATTERN_COUNT][2];
    struct cycles tlb_latency[TLB_LEVELS], walk_interval;
    uint8_t unit[OP_COUNT];  /* the operation whose unit it shares */
    uint8_t stall[OP_COUNT]; /* what its latency counts as; STALL_COUNT for nothing */
    uint32_t window;
};

void variant_costs_init(struct variant_costs *costs, const struct core_constants *constants);

static inline enum stall stall_of_level(enum cache_level level)
{
    return (enum stall)(STALL_L2 + (level - LEVEL_L2));
}
