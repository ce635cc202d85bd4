/* The latencies and rates of a CPU, in its cycles. */
#pragma once

#include "counters/model/geometry.h"
#include "counters/model/operation.h"

struct operation_cost {
    float latency;  /* until a result can be used */
    float interval; /* between two that do not depend on each other */
};

/* How a miss relates to those before it. */
enum miss_pattern {
    PATTERN_STREAM,   /* the next line up or down */
    PATTERN_SCATTER,  /* any other */
    PATTERN_CONFLICT, /* in the same few sets, as at a stride of 4,096 bytes */
    PATTERN_COUNT
};

enum { TLB_LEVELS = 2, MAX_WINDOW = 1024 };

struct core_constants {
    struct geometry geometry;
    double cycle_ns;
    struct operation_cost costs[OP_COUNT];
    uint32_t window; /* instructions in flight */

    /* These are for the level that has the line, and beyond what a hit in L1 takes. */
    float miss_latency[LEVEL_COUNT];
    /* Between independent misses of loads, then of stores: the memory-level parallelism. */
    float miss_interval[LEVEL_COUNT][PATTERN_COUNT][2];

    uint32_t tlb_entries[TLB_LEVELS];
    float tlb_latency[TLB_LEVELS]; /* of a miss in that level */
    float walk_interval;
};
