/* Turns callgrind's batches into the exact profile that pprof/exact.h describes. */
#pragma once

#include "pprof/profile.h"
#include "pprof/symbols/code_map.h"
#include "runner/instruments/callgrind/worker.h"

struct profile *exact_profile_new(void);

/* `map` is the same for all batches of a profile. `diverged` is a function's name, or NULL. */
void exact_profile_add(struct profile *profile, struct code_map *map, const char *benchmark,
                       const char *diverged, const struct model_batch *batch);
