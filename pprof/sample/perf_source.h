/* Snapshots of other processes from perf_event. */
#pragma once

#include "counters/pmu/event.h"
#include "pprof/sample/records.h"

#include <sched.h>

struct perf_source;

/*
 * `event` may be NULL for the best default. The rate is lowered to what the kernel allows. `cpus`
 * chooses the core type of a hybrid CPU, as in pmu_find.
 */
struct perf_source *perf_source_open(const char *event, uint64_t hz, const cpu_set_t *cpus,
                                     struct error *err);
void perf_source_close(struct perf_source *source);

/* The event as it is opened: with its scope, its precision and the lowest rate so far. */
const struct event *perf_source_event(const struct perf_source *source);
/* On a hybrid CPU, the one kind of core on which it samples; else NULL. */
const char *perf_source_core_type(const struct perf_source *source);

/*
 * Follows a process and all that it starts, from its next exec or else from now: on these CPUs,
 * and on any others that its threads may use now.
 */
bool perf_source_attach(struct perf_source *source, pid_t pid, bool from_exec,
                        const cpu_set_t *cpus, struct error *err);
/* Before a detach: adds to `gaps` how well the attached threads were watched. */
void perf_source_add_gaps(const struct perf_source *source, struct sampling_gaps *gaps);
void perf_source_detach(struct perf_source *source);

void perf_source_read(struct perf_source *source, struct perf_sink *sink);
