/* All the code that one side ran, joined with its profiles. */
#pragma once

#include "analysis/code/binaries.h"
#include "analysis/code/place.h"

/* Each pointer may be NULL. */
struct side_profiles {
    const struct profile *counts, *samples, *heap;
    const char *benchmark;       /* the label of the samples to use; NULL for all */
    const struct stalls *stalls; /* only with `counts` */
    bool denormals;              /* the CPU met a subnormal operand */
    bool counts_l2_misses; /* as AMD's cache-misses/op does; other CPUs count the last level */
};

/* The frames of a sample or of a count, in code that could be read, the leaf first. */
struct code_stack {
    struct instruction **frames;
    size_t depth;
    double share, count; /* one of them is 0 */
    bool in_kernel;
};

/* The line that two threads write most often at different bytes. */
struct shared_line {
    const struct instruction *writers[2]; /* NULL if there is no such line */
    char *variables[2];                   /* such as "counters+8"; NULL where no symbol says */
    unsigned offsets[2];                  /* in the line */
};

/* The allocations of one source line, in one op. */
struct allocation_site {
    struct source_place place;
    double objects, bytes; /* 0 where the profiles do not say */
    double time_share;
};

struct side {
    struct routine **routines;
    size_t count;
    struct allocation_site *sites; /* sorted by function */
    size_t site_count;

    struct code_stack *stacks;
    size_t stack_count;
    struct shared_line shared;

    bool counted, sampled, denormals;
    double instructions; /* in one op */
    double samples;      /* how many were taken */
    double modelled_ns;  /* of one op; 0 without the core model */
    struct costs unread;
    struct strings notes; /* on code that could not be read, or has no lines */
};

/*
 * Fills a zeroed side, which borrows from the profiles and the binaries. Fails if a binary is
 * refused, or if none can be found. Free the side either way.
 */
bool side_load(struct side *side, const struct side_profiles *profiles, struct binaries *binaries,
               struct error *err);
void side_free(struct side *side);

/* The later steps of side_load. The first needs routines that have their counts and calls. */
void side_finish(struct side *side);
void side_add_heap(struct side *side, const struct profile *heap, const char *benchmark);
/* Without a heap profile, the calls into the allocator tell much the same. */
void side_add_allocating_calls(struct side *side);

/*
 * Sets each instruction's weight, which is what detectors add up. If `exact`, that is its
 * executions in one op. Otherwise it is 1 in code that has samples, so that sums are sizes of hot
 * code.
 */
void side_weigh(struct side *side, bool exact);
