/* How many iterations a batch under callgrind gets. */
#pragma once

#include "runner/target/options.h"

/* A trial batch. */
struct model_probe {
    uint64_t iterations, instructions, wall_ns;
};

/*
 * The iterations for each of `lines` batches, at least 1. Instructions decide where they can, so
 * that runs agree; time only where the work is in the kernel or paused, or the machine is slow.
 */
uint64_t model_batch_size(struct benchtime benchtime, uint64_t lines, struct model_probe probe);

/* A multiple of a very short batch's size, in which the padding before the loop does not show. */
uint64_t model_lengthen(uint64_t size, uint64_t lines, struct model_probe probe);

/* The iterations of the next probe, or 0 if this one was long enough to go by. */
uint64_t model_next_probe(struct benchtime benchtime, uint64_t lines, struct model_probe probe);

/* Whether one iteration of this native length uses up the budget, which leaves none for probes. */
bool model_is_slow(double native_ns);
