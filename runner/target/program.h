/* What has benchmarks to measure: a binary, a command or a load on a server. */
#pragma once

#include "benchfmt/gbench.h"
#include "runner/process/code_files.h"

#include <stdint.h>

struct benchmark {
    char *name; /* with "Benchmark", without "-N" */
    char *file, *compiler;
    bool parallel, unoptimized;
    struct gbench_case *gbench; /* NULL unless it is a case of a Google Benchmark suite */
};

struct program {
    const struct target_type *type;
    const void *details;      /* borrowed, and known only to the type */
    char *path;               /* absolute */
    struct strings env;       /* KEY=VALUE for its workers */
    char *build_command;      /* the compiler and its flags, masked, if cperf built it; else NULL */
    char *allocator;          /* the object whose malloc it uses */
    struct strings padded;    /* the paths of its other links, if any: see runner/build/padding.h */
    struct strings arguments; /* for the main of a Google Benchmark suite */
    const char *checkout;     /* borrowed: the temporary folder that its sources are in; or NULL */
    struct code_files *code;
    struct gbench_context *gbench; /* NULL unless it is a Google Benchmark suite */
    uint32_t sanitizers, heap_gaps;
    struct benchmark *benchmarks;
    size_t count;
};

/* Checks that it can be run, and leaves it without benchmarks. `env` may be NULL. */
struct program *program_new_empty(const char *path, const struct strings *env, struct error *err);

/* One that is no file, with one benchmark. `name` is as the user typed it. */
struct program *program_new_single(const struct target_type *type, const void *details,
                                   const char *name);
void program_add_benchmark(struct program *program, const char *name);
void program_free(struct program *program);

/* The path and the arguments, for the caller to free. */
struct strings program_words(const struct program *program);
