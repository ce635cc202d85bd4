/* A Go test binary as a side: it has no workers, so each slice is a short run of its own. */
#pragma once

#include "benchfmt/result.h"
#include "runner/target/job.h"

bool go_is_binary(const char *path);

/* As program_new. Go names its sub-benchmarks only by running them, so each that matches runs once.
 */
struct program *go_program_new(const char *path, const struct strings *env,
                               const struct run_options *options, struct error *err);

/* Runs the job for so many iterations, and adds the units that Go prints. */
bool go_run(const struct job *job, uint64_t iterations, struct result *result, bool *skipped,
            struct error *err);

/* Runs the job for so many iterations, and has Go write its CPU profile to `path`. */
bool go_profile(const struct job *job, uint64_t iterations, const char *path, struct error *err);
