/* A Go test binary as a target: it has no workers, so each batch is a short run of its own. */
#pragma once

#include "runner/target/job.h"

/* As program_new. Go names sub-benchmarks only by running them, so each match runs once. */
struct program *go_program_new(const char *path, const struct strings *env,
                               const struct run_options *options, struct error *err);
