/* Digests of the first values of data, which are equal if only addresses differ. */
#pragma once

#include "analysis/likeness/digests.h"

/* What has been read of one side's data so far. Starts zeroed, and borrows from the digests. */
struct data_digests {
    struct hash data, unnamed;
};

/* A variable, a constant without a symbol, or all the thread-local variables of a file. */
struct digested_data {
    struct function_key key;
    bool writable, copied;
    uint64_t digest;
    uint64_t *pointers; /* the addresses of those in it */
    size_t pointer_count;
};

/* NULL if none lies there. Data without a symbol is read only in the files that differ. */
const struct digested_data *data_at(struct data_digests *known, struct function_digests *digests,
                                    struct object *object, uint64_t address);
const struct digested_data *thread_locals_of(struct data_digests *known, struct object *object);
void data_digests_free(struct data_digests *known);
