/* Opens a binary as a program. */
#pragma once

#include "runner/target/job.h"

/* Asks a binary with cperf's harness for its benchmarks. `env` may be NULL, and `timeout_ns` 0. */
struct program *program_new(const char *path, const struct strings *env, uint64_t timeout_ns,
                            struct error *err);

/* The same for one whose main takes arguments. They end with NULL. */
struct program *program_new_with(const char *path, char *const *arguments, uint64_t timeout_ns,
                                 struct error *err);

/* The same for a binary of any type that cperf knows. */
struct program *program_open(const char *path, const struct strings *env,
                             const struct run_options *options, struct error *err);
