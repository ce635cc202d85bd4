/* All the code that one side ran, joined with its profiles. */
#pragma once

#include "analysis/code/binaries.h"
#include "analysis/code/place.h"

/* Each profile may be NULL. */
struct side_profiles {
    const struct profile *counts, *samples, *heap;
    const char *benchmark; /* the label of the samples to use; NULL for all */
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

    bool counted, sampled;
    const char *diverged; /* a function that ran natively but not under callgrind, or NULL */
    double instructions;  /* in one op */
    double kernel_share;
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
 * Sets each instruction's weight, which is what rules add up. If `exact`, that is its executions
 * in one op. Otherwise it is 1 in code that has samples, so that sums are sizes of hot code.
 */
void side_weigh(struct side *side, bool exact);
