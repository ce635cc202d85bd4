/* A ring buffer for each CPU that is sampled. Each belongs to a dummy event of our own. */
#pragma once

#include "base/error.h"
#include "pprof/sample/ring.h"

#include <sched.h>

struct ring_owner {
    int cpu, fd;
};

/* Starts zeroed. */
struct cpu_rings {
    cpu_set_t cpus;
    struct ring_owner *owners;
    struct ring *rings; /* in the same order */
    size_t count;
};

/* An event that counts nothing, on the clock that every event in a ring must share. */
extern const struct perf_event_attr dummy_event;

/* Adds rings, as large as may be locked, for those of these CPUs that have none. */
bool cpu_rings_add(struct cpu_rings *rings, const cpu_set_t *cpus, struct error *err);
void cpu_rings_close(struct cpu_rings *rings);
