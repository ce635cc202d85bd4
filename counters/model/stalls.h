/* What the modelled core found: cycles, and what each cause of stalls costs, by instruction. */
#pragma once

#include "base/hash.h"
#include "counters/model/geometry.h"
#include "counters/trace/log.h"

/* The trace is replayed once as it is, and once with each of these made free. */
enum stall {
    STALL_CHAINS,     /* the ordinary latency of every instruction; the causes below keep theirs */
    STALL_DIVISION,   /* divisions and square roots */
    STALL_BRANCHES,   /* mispredictions */
    STALL_L2,         /* L1 misses that L2 serves */
    STALL_L3,         /* those that L3 serves */
    STALL_MEMORY,     /* those that memory serves */
    STALL_TLB,        /* misses of both levels of the data TLB */
    STALL_CACHES,     /* the four above at once */
    STALL_FORWARDING, /* loads that wait for stores which cannot be forwarded to them */
    STALL_ATOMICS,    /* locked instructions and fences */
    STALL_ALL,        /* all at once: what is left is the core's throughput */
    STALL_COUNT
};

/* Sums over the replay, after the warm-up. */
struct stall_counts {
    uint64_t instructions;
    double cycles; /* by which it delayed retirement; a misprediction's are its branch's */
    /*
     * The cycles saved with that cause free. They stand at the instruction that has the cause: the
     * branch, the load, the division. Causes overlap, so they do not sum to `cycles`.
     */
    double saved[STALL_COUNT];
    /* Executions in which the critical path went through its result, and their latency. */
    uint64_t on_chain;
    double chain_cycles;

    uint64_t branch_misses;
    uint64_t misses[LEVEL_MEMORY]; /* lines that L1, L2 and L3 lacked, prefetched or not */
    uint64_t conflicts;            /* misses that a cache with evenly used sets would not have */
    uint64_t tlb_misses;           /* page walks */
    uint64_t blocked_loads;
};

void stall_counts_add(struct stall_counts *sum, const struct stall_counts *counts);

struct stall_site {
    const struct trace_mapping *mapping;
    uint64_t address;
    struct stall_counts counts;
    int64_t stride; /* the usual bytes between its accesses; 0 if there is none */
    const struct stall_site *blocking_store; /* the store that last blocked this load, or NULL */
};

/* Two threads that write other bytes of one cache line. */
struct false_sharing {
    struct line_writer {
        const struct stall_site *site;
        uint64_t data;   /* its address in the line that both write most */
        uint64_t writes; /* by this thread, to all such lines */
    } writers[2];
    uint64_t lines;
    /* For each line the fewer of the two threads' writes, summed: how often it may change hands. */
    uint64_t contended_writes;
};

struct stalls {
    struct stall_counts total; /* of all threads */
    double busiest_thread;     /* the cycles of the thread that took most */
    size_t threads;
    double cycle_ns; /* when the CPU was probed */

    struct stall_site *sites; /* every instruction that ran, if only in the warm-up */
    size_t site_count;
    struct false_sharing *sharing; /* the most written first */
    size_t sharing_count;
    struct hash mappings; /* the sites point to these copies, which outlast the tracer */
};

/* Its own copy of a mapping, the same one each time. NULL gives NULL. */
const struct trace_mapping *stalls_keep_mapping(struct stalls *stalls,
                                                const struct trace_mapping *mapping);
void stalls_free(struct stalls *stalls);
