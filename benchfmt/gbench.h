/* What a Google Benchmark suite says beyond results, in the library's own terms. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* The time that rates are divided by. With GBENCH_MANUAL, ns/op is the benchmark's own figure. */
enum gbench_clock { GBENCH_CPU, GBENCH_REAL, GBENCH_MANUAL };

/* The library's BigO. */
enum gbench_curve {
    GBENCH_NO_CURVE,
    GBENCH_CONSTANT,
    GBENCH_LINEAR,
    GBENCH_SQUARE,
    GBENCH_CUBE,
    GBENCH_LOG,
    GBENCH_LINEAR_LOG,
    GBENCH_BEST_CURVE,
    GBENCH_OWN_CURVE,
};

/* An amount that is 0 was not given. */
struct gbench_case {
    char *name;
    char *family; /* the name without its arguments */
    const char *time_unit;
    uint64_t iterations; /* of each thread */
    uint64_t min_time_ns, warmup_ns;
    uint32_t family_index, instance_index, threads, repetitions;
    enum gbench_clock clock;
    enum gbench_curve curve;
    bool fixed_batch, process_time, report_aggregates_only, display_aggregates_only;
};

/* One run of a case. */
struct gbench_run {
    char *label;
    double complexity_n, complexity_term;
    struct gbench_counter {
        char *name;
        char *unit;   /* NULL if the result line has no place for it */
        double value; /* may be infinite or NaN */
    } * counters;
    size_t counter_count;
};

struct gbench_context {
    char *host;
    double mhz, load[3];
    uint32_t cpus, load_count;
    bool scaling;
    struct gbench_cache {
        char *type;
        uint32_t level, size, sharing;
    } * caches;
    size_t cache_count;
    struct strings keys, values; /* the user's */
};

/* Appends the unit of a counter, and returns the factor that its values need. */
double gbench_counter_unit(const char *name, struct buffer *unit);

/* Each frees the struct too, and accepts NULL. */
void gbench_case_free(struct gbench_case *gbench);
void gbench_run_free(struct gbench_run *run);
void gbench_context_free(struct gbench_context *context);
