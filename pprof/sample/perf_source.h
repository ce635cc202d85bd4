/* Snapshots of other processes from perf_event, with a ring buffer for each CPU. */
#pragma once

#include "counters/pmu/event.h"
#include "pprof/sample/unwind.h"

struct perf_source;

/* `event` may be NULL for the best default. The rate is lowered to what the kernel allows. */
struct perf_source *perf_source_open(const char *event, uint64_t hz, struct error *err);
void perf_source_close(struct perf_source *source);

/* The event as it is opened: with its scope, precision and rate. */
const struct event *perf_source_event(const struct perf_source *source);
/* On a hybrid CPU, the one kind of core on which it samples; else NULL. */
const char *perf_source_core_type(const struct perf_source *source);

/* Follows a process and all that it starts, from its next exec or else from now. */
bool perf_source_attach(struct perf_source *source, pid_t pid, bool from_exec, struct error *err);
void perf_source_detach(struct perf_source *source);

struct perf_sink {
    struct code_map *map; /* is kept up to date */
    void (*take)(void *context, const struct snapshot *snapshot);
    void *context;
    uint64_t lost, throttles, exits; /* are added to */
};

void perf_source_read(struct perf_source *source, struct perf_sink *sink);
