/* What the kernel says of the processor: its model, its CPUs and, on a hybrid, its core types. */
#pragma once

#include <sched.h>
#include <stdbool.h>
#include <stdint.h>

/* Zero where /proc/cpuinfo does not say, as on other machines than x86. */
struct cpu_identity {
    enum { VENDOR_UNKNOWN, VENDOR_INTEL, VENDOR_AMD } vendor;
    unsigned family, model;
    bool is_guest; /* of a hypervisor */
};

struct cpu_identity cpu_identify(void);

/* Whether the generic `cache-misses` counts misses of L2, and not of the last level. */
bool cpu_cache_misses_are_l2(void);

/* Takes out the CPUs that are offline. */
void cpu_keep_online(cpu_set_t *cpus);

/* Each core type of a hybrid Intel CPU has a PMU of its own. */
struct core_type {
    const char *name; /* of the PMU, such as "cpu_atom"; equal names are one pointer */
    uint32_t perf_type;
    cpu_set_t cpus;
};

enum { CORE_TYPES = 3 };

/* Those among these CPUs (NULL: our own), the fastest first. None if the CPU is not hybrid. */
size_t cpu_core_types(const cpu_set_t *among, struct core_type types[CORE_TYPES]);
bool cpu_is_core_type(const char *name);
