/*
 * A pprof profile in memory. Read its fields freely; add to its tables through the functions,
 * which copy their arguments and store equal entries once. The profile owns all that it points to,
 * and none of its strings is NULL.
 */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* The label that names a sample's benchmark, spelt as in its result line. */
#define BENCHMARK_LABEL "benchmark"

struct value_type {
    const char *type, *unit;
};

/* In each table an entry's `id` is its index plus one. */
struct profile_mapping {
    uint64_t id, start, limit, offset;
    const char *path, *build_id;
    bool has_functions, has_lines;
};

struct profile_function {
    uint64_t id;
    const char *name, *system_name, *file;
    int64_t start_line;
};

struct profile_line {
    const struct profile_function *function;
    int64_t line;
};

struct profile_location {
    uint64_t id;
    const struct profile_mapping *mapping; /* may be NULL */
    uint64_t address;                      /* in a caller's frame, the return address less one */
    const struct profile_line *lines;      /* the innermost inlined function first */
    size_t line_count;
};

/* Numeric if `text` is empty. */
struct profile_label {
    const char *key, *text, *unit;
    int64_t number;
};

struct profile_sample {
    const struct profile_location *const *stack; /* the leaf first */
    size_t depth;
    const struct profile_label *labels;
    size_t label_count;
    int64_t *values; /* one for each type */
};

struct profile_benchmark {
    const char *name;
    uint64_t iterations;
};

struct profile {
    struct value_type *types;
    struct profile_sample **samples;
    struct profile_mapping **mappings;
    struct profile_location **locations;
    struct profile_function **functions;
    struct profile_benchmark *benchmarks;
    size_t type_count, sample_count, mapping_count, location_count, function_count, benchmark_count;
    struct strings comments;
    struct value_type period_type;
    const char *default_type; /* if empty, the last one */
    int64_t period, time_ns, duration_ns;
    struct profile_index *index;
};

struct profile *profile_new(const struct value_type *types, size_t type_count);
void profile_free(struct profile *profile);

/* The profile's own copy of the text, the same for equal texts. NULL stands for "". */
const char *profile_string(struct profile *profile, const char *text);

/* These ignore `id`, and take NULL for an empty string. */
const struct profile_mapping *profile_add_mapping(struct profile *profile,
                                                  const struct profile_mapping *mapping);
const struct profile_function *profile_add_function(struct profile *profile,
                                                    const struct profile_function *function);
const struct profile_location *profile_add_location(struct profile *profile,
                                                    const struct profile_location *location);
/* A location at that address, or NULL. */
const struct profile_location *profile_find_location(const struct profile *profile,
                                                     const struct profile_mapping *mapping,
                                                     uint64_t address);
/* Adds the values to those of the sample with the same stack and labels. */
void profile_add_sample(struct profile *profile, const struct profile_sample *sample);

/*
 * Adds to the number of iterations that the samples with this BENCHMARK_LABEL stand for. In a file
 * it is the comment "# iterations NAME COUNT".
 */
void profile_add_iterations(struct profile *profile, const char *benchmark, uint64_t iterations);
/* 0 if the profile does not say. */
uint64_t profile_iterations(const struct profile *profile, const char *benchmark);

/* The index of the sample type of that name, or -1. With NULL, the one that pprof would show. */
int profile_find_type(const struct profile *profile, const char *type);
/* The text of the sample's label, or NULL. */
const char *profile_sample_label(const struct profile_sample *sample, const char *key);
