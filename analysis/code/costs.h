/* All that can be summed over instructions, for one op. */
#pragma once

#include "counters/model/stalls.h"

enum cost {
    COST_INSTRUCTIONS,
    COST_TIME,        /* a share of the side's samples */
    COST_KERNEL_TIME, /* the part of it that was in the kernel */
    COST_ATOMICS,
    COST_SYSTEM_CALLS,
    /* The rest is modelled; see struct stall_counts. */
    COST_CYCLES,
    COST_ON_CHAIN,
    COST_CHAIN_CYCLES,
    COST_BRANCH_MISSES,
    COST_CONFLICTS,
    COST_TLB_MISSES,
    COST_BLOCKED_LOADS,
    COST_SHARED_WRITES,                      /* to lines of which another thread writes the rest */
    COST_MISSES,                             /* plus an enum cache_level */
    COST_SAVED = COST_MISSES + LEVEL_MEMORY, /* plus an enum stall */
    COST_COUNT = COST_SAVED + STALL_COUNT
};

struct costs {
    double of[COST_COUNT];
};

static inline void costs_add(struct costs *sum, const struct costs *more, double times)
{
    for (int cost = 0; cost < COST_COUNT; cost++)
        sum->of[cost] += times * more->of[cost];
}

/* Each executed instruction has exactly one. */
enum instruction_class {
    /* What a library runs for a call: anything else, an allocation, or a throw and its unwinding.
     */
    CLASS_LIBRARY,
    CLASS_ALLOCATOR,
    CLASS_EXCEPTION,
    CALLED_CLASSES,
    CLASS_ATOMIC = CALLED_CLASSES,
    CLASS_DIVISION,
    CLASS_CHECK, /* a branch that always goes one way, its comparison, and a stack canary */
    CLASS_CALL,  /* calls, returns, and making frames */
    CLASS_BRANCH,
    CLASS_STACK,
    CLASS_VECTOR,
    CLASS_MEMORY,
    CLASS_PADDING,
    CLASS_ARITHMETIC,
    CLASS_UNREAD, /* in code that is in no file, or in one that is missing */
    CLASS_COUNT
};

#define CLASS_BIT(class) (1U << (class))
#define ALL_CLASSES (CLASS_BIT(CLASS_COUNT) - 1)
#define OWN_CLASSES (ALL_CLASSES & ~(CLASS_BIT(CALLED_CLASSES) - 1))
