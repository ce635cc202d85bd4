/* Whether this machine has a PMU that counts truly, and why the kernel refuses an event. */
#pragma once

#include "counters/pmu/group.h"

#include <sched.h>

struct pmu {
    /* On a hybrid CPU "cpu_core" or "cpu_atom", with its CPUs and its perf type; else NULL. */
    const char *core_type;
    cpu_set_t cpus;
    uint32_t type;

    bool usable;
    struct error why_not; /* the cause, then the remedy */
};

/*
 * The PMU for work on these CPUs (NULL: our own); on a hybrid CPU, that of the fastest core type
 * among them. It is tried on a known loop once a process. Never NULL.
 */
const struct pmu *pmu_find(const cpu_set_t *cpus);

/* The same, tried afresh. */
void pmu_probe(const cpu_set_t *cpus, struct pmu *pmu);

/* Takes out the CPUs on which this PMU does not count. */
void pmu_narrow(const struct pmu *pmu, cpu_set_t *cpus);

/* On a hybrid CPU, addresses a generic or raw event to this PMU. Call it once for an event. */
void pmu_aim(const struct pmu *pmu, struct event *event);

/* Whether these aimed events really run together on this PMU. */
bool pmu_fits(const struct pmu *pmu, const struct members *members);

/*
 * Whether this aimed event opens, runs and, where the known loop can tell, counts truly.
 * `per_trip` receives what it counts for one trip of an empty loop.
 */
bool pmu_counts(const struct pmu *pmu, const struct event *event, uint64_t *per_trip,
                struct error *why_not);

/* The cause and the remedy, after kernel_open failed for this event with that errno. */
void pmu_explain_refusal(const struct event *event, int errnum, struct error *into);
