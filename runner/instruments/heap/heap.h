/* Heap profiles and -memstats, each from a pass of its own. */
#pragma once

#include "runner/target/target.h"

struct code_map;
struct profile;

/*
 * One job's heap profile, as -memprofile would hold it, for the caller to free; or NULL. `rate` is
 * the mean number of bytes between samples; 1 records every allocation.
 */
struct profile *heap_profile(const struct job *job, uint64_t iterations, uint64_t rate,
                             struct error *err);

/* The same in steps, for several jobs with one `map`. See heap_pass_run for `limit_ns`. */
struct profile *heap_profile_new(uint64_t rate);
bool heap_profile_add(struct profile *profile, struct code_map *map, const struct job *job,
                      uint64_t iterations, uint64_t limit_ns, struct error *err);

/* Sets peak-B, leaked-B/op and stack-B, or says in a note why one is left out. */
bool heap_stats(const struct job *job, const struct timing *timing, struct result *result,
                struct error *err);
