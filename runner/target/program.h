/* A benchmark binary, and the benchmarks in it. */
#pragma once

#include "runner/process/code_files.h"

#include <stdint.h>

struct benchmark {
    char *name; /* with "Benchmark", without "-N" */
    char *file, *compiler;
    bool parallel, unoptimized;
};

struct program {
    char *path;          /* absolute */
    struct strings env;  /* KEY=VALUE for its workers */
    char *build_command; /* the compiler and its flags, masked, if cperf built it; else NULL */
    char *allocator;     /* the object whose malloc it uses */
    struct code_files *code;
    uint32_t sanitizers, heap_gaps;
    bool is_go; /* a Go test binary, which has no workers: see ab/go_test.h */
    struct benchmark *benchmarks;
    size_t count;
};

/* Checks that it can be run, and leaves it without benchmarks. `env` may be NULL. */
struct program *program_new_empty(const char *path, const struct strings *env, struct error *err);

/* Asks the binary for its benchmarks. `env` may be NULL, and `timeout_ns` 0. */
struct program *program_new(const char *path, const struct strings *env, uint64_t timeout_ns,
                            struct error *err);
void program_free(struct program *program);
