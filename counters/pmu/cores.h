/* The core types of a hybrid Intel CPU, each of which has a PMU of its own. */
#pragma once

#include "counters/pmu/pmu.h"

enum { CORE_TYPES = 3 };

/*
 * Sets the PMU's `core_type`, `type` and `cpus` to the fastest core type among these CPUs (NULL:
 * our own). Changes nothing if the CPU is not hybrid.
 */
void cores_choose(const cpu_set_t *among, struct pmu *pmu);
