/* Digests of the code that a traced run executed, which are equal if only addresses differ. */
#pragma once

#include "analysis/likeness/digests.h"
#include "counters/trace/tracer.h"

struct hot_function {
    struct object *object;
    uint64_t start, digest;
    uint64_t instructions;
};

struct fingerprint {
    /* Each function that ran, whole, with its direct callees and the constants that it loads. */
    uint64_t code;
    uint64_t counts; /* how often each instruction ran */
    uint64_t instructions;
    uint64_t variable[VARIABLE_TIMES];
    struct hot_function *hot; /* the hottest first; they borrow from the digests */
    size_t hot_count;
    struct hash ran; /* of struct hot_function: all that ran */
};

/* False if some code that ran has no file or no known extent; it then covers only the rest. */
bool fingerprint_take(struct fingerprint *fingerprint, const struct trace_counts *counts,
                      struct function_digests *digests);
void fingerprint_free(struct fingerprint *fingerprint);

/*
 * A digest of where the hot functions start in their cache lines. Those of the program at `path`
 * count once for it and once for each of its `padded` links, in any order. Sets `offsets` to how
 * many different ones the hottest function takes.
 */
uint64_t fingerprint_placement(const struct fingerprint *fingerprint,
                               struct function_digests *digests, const char *path,
                               const struct strings *padded, unsigned *offsets);
