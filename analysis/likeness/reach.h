/* A digest of all that a benchmark could run or read, and not only of what a short trace saw. */
#pragma once

#include "analysis/likeness/data.h"
#include "analysis/likeness/fingerprint.h"

/* What one side's benchmarks have in common. Starts zeroed, and borrows from the digests. */
struct reach_cache {
    struct data_digests data;
    struct hash start_ups;
};

/*
 * It covers the functions that ran in either, and all that these call, jump to or point at, in
 * turn; the first values of the data that those name; and main and each constructor, with
 * their callees, if they name some of that data and it is writable.
 */
uint64_t reach_digest(struct reach_cache *cache, struct function_digests *digests,
                      const struct fingerprint *ops, const struct fingerprint *set_up,
                      const char *program);
void reach_cache_free(struct reach_cache *cache);
