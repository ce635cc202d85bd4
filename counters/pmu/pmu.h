/* Whether this machine has a PMU that counts truly, and why the kernel refuses an event. */
#pragma once

#include "counters/pmu/cpu.h"
#include "counters/pmu/group.h"

struct pmu {
    /* On a hybrid CPU "cpu_core" or "cpu_atom", with its CPUs and its perf type; else NULL. */
    const char *core_type;
    cpu_set_t cpus;
    uint32_t type;
    const struct pmu *next; /* another core type, whose counts are added to this one's; or NULL */

    struct cpu_identity cpu;
    bool usable;
    struct error why_not; /* the cause, then the remedy */
};

/*
 * The PMU for work on these CPUs (NULL: our own); on a hybrid CPU, that of the fastest core type
 * among them. It is tried on a known loop once a process. Never NULL.
 */
const struct pmu *pmu_find(const cpu_set_t *cpus);
/* The same, but on a hybrid CPU it leads a list of all the core types among them. */
const struct pmu *pmu_find_all(const cpu_set_t *cpus);

/* Tries afresh, and lists at most that many core types in `pmus`. */
void pmu_probe(const cpu_set_t *cpus, struct pmu *pmus, size_t most);

/* Takes out the CPUs on which this PMU does not count. */
void pmu_narrow(const struct pmu *pmu, cpu_set_t *cpus);

/* Encodes an event of the cores for this PMU. False if it is another's. */
bool pmu_aim(const struct pmu *pmu, struct event *event, struct error *why_not);

/*
 * Whether these aimed events open, run together and, where the known loop can tell, count truly.
 * `per_trip` receives what each counts for one trip of an empty loop; it may be NULL.
 */
bool pmu_counts(const struct pmu *pmu, const struct members *members, uint64_t *per_trip,
                struct error *why_not);

/* The cause and the remedy, after kernel_open failed for this event with that errno. */
void pmu_explain_refusal(const struct event *event, int errnum, struct error *into);
