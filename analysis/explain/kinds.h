/* The kinds of finding. */
#pragma once

enum kind {
    KIND_UNOPTIMIZED,
    KIND_MORE_WORK,
    KIND_EXCEPTIONS,
    KIND_ALLOCATIONS,
    KIND_ATOMICS,
    KIND_LIBRARY_CALL,
    KIND_INDIRECT_CALLS,
    KIND_INLINED,
    KIND_DIVISION,
    KIND_CHECKS,
    KIND_VECTORIZED,
    KIND_UNROLLED,
    KIND_ELIMINATED,
    KIND_BRANCHLESS,
    KIND_SPILLS,
    KIND_FALSE_SHARING,
    KIND_DENORMALS,
    KIND_PAGE_FAULTS,
    KIND_KERNEL,
    KIND_CACHE_MISSES,
    KIND_BRANCH_MISSES,
    KIND_STORE_FORWARDING,
    KIND_DEPENDENCY_CHAIN,
    KIND_LAYOUT,
    KIND_THROUGHPUT,
    KIND_CHANGED,
    KIND_COUNT
};

#define KIND_BIT(kind) (1U << (kind))

/* What the property usually does to the side that has it. */
enum effect { SLOWS, SPEEDS, EITHER };

struct kind_facts {
    const char *name;
    enum effect effect;
    /* The stalls that follow from it, and so come after it: on the other side, and on its own. */
    unsigned removes, brings;
    const char *advice;
};

extern const struct kind_facts kinds[KIND_COUNT];
