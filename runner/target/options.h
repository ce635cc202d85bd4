/* What the user asked of a run. cli/common/run_flags.c has the flags. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>

/* One of the two is 0. */
struct benchtime {
    uint64_t ns, iterations;
};

enum counter_source { SOURCE_AUTO, SOURCE_PMU, SOURCE_MODEL };

struct counter_options {
    const char *events; /* as typed; NULL if none were asked for */
    enum counter_source source;
    bool all_ops; /* the tracer counts as many ops as were timed, the same on two sides */
};

struct profile_options {
    const char *cpu_path, *event;
    uint64_t hz;

    const char *count_path;

    const char *heap_path;
    uint64_t heap_rate;
    bool memstats;
};

struct cpu_list {
    unsigned values[64];
    size_t count; /* 0: the CPUs that the worker may use */
};

struct shuffle {
    bool on;
    uint64_t seed;
};

struct shard {
    uint64_t index, count; /* the index counts from 1; a count of 0 means all */
};

enum { NOT_PINNED = -1 };

struct run_options {
    const char *bench, *skip, *list, *pkg;
    struct benchtime benchtime;
    uint64_t count, timeout_ns;
    bool suite_sets_benchtime, suite_sets_count; /* the flag was not given */
    uint64_t warmup; /* passes before a job's first result, which are not measured */
    struct cpu_list cpus;
    struct shuffle shuffle;
    struct shard shard;
    int pin;
    bool benchmem, failfast, verbose;
    bool single; /* there is one job, so its first failure, with the cause, is the whole run's */
    struct counter_options counters;
    struct profile_options profiles;

    /* From cli/, and either may be NULL: what is running now, and the commands that -v shows. */
    void (*progress)(const char *label);
    void (*echo)(const char *line);
};
