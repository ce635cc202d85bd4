/* Opens a binary as a program. */
#pragma once

#include "runner/target/job.h"

/* Asks a binary with cperf's harness for its benchmarks. All but `path` and `err` may be zero. */
struct program *program_new(const char *path, char *const *arguments, const struct strings *env,
                            uint64_t timeout_ns, struct error *err);

/* The same for a binary of any type that cperf knows. */
struct program *program_open(const char *path, const struct strings *env,
                             const struct run_options *options, struct error *err);
