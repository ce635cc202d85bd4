/* Which benchmarks run, and in what order: -bench, -skip, -list, -shard and -shuffle. */
#pragma once

#include "runner/target/options.h"

struct selection {
    size_t *indexes; /* into the names; the caller frees them */
    size_t count;
};

/* Fails, showing near names, if the patterns leave nothing. A shard may be empty. */
bool select_names(const struct strings *names, const struct run_options *options,
                  struct selection *selection, struct error *err);
