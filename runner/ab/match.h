/* Decides which benchmark of the old side goes against which of the new. */
#pragma once

#include "base/notes.h"
#include "runner/ab/sides.h"

struct match {
    const struct benchmark *benchmarks[SIDES]; /* one may be NULL */
    char *name;                                /* without the key that tells the sides apart */
    char *labels[SIDES];
    bool shares_base; /* under -col: another match has the same name and the same old side */
};

struct matches {
    struct match *items;
    size_t count;
};

/* Applies -bench, -skip, -shard and -shuffle. Fails if the user's choice leaves nothing. */
bool matches_find(struct matches *matches, const struct sides *sides,
                  const struct run_options *options, struct notes *notes, struct error *err);
void matches_free(struct matches *matches);
