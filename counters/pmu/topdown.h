/* Top-down analysis, level 1: what became of the slots in which a core can issue an operation. */
#pragma once

#include "counters/pmu/cpu.h"

enum topdown_share { FRONTEND_BOUND, BAD_SPECULATION, BACKEND_BOUND, RETIRING, TOPDOWN_SHARES };

/* "frontend-bound-percent" and so on. */
extern const char *const topdown_units[TOPDOWN_SHARES];

enum { TOPDOWN_EVENTS = 5 };

/* Each share, and the number of slots, is a weighted sum of the counts of the events. */
struct topdown_method {
    const char *events[TOPDOWN_EVENTS]; /* the last may be NULL */
    size_t together;                    /* how many of them, from the first, must be one group */
    size_t retired;                     /* the event that counts retired operations */
    double slots[TOPDOWN_EVENTS], shares[TOPDOWN_SHARES][TOPDOWN_EVENTS];
};

/* For that CPU and its core PMU, which is named as in sysfs. NULL if none is known. */
const struct topdown_method *topdown_find(struct cpu_identity cpu, const char *core_pmu);

/* The shares, from 0 to 100. False if no slot was counted. */
bool topdown_shares(const struct topdown_method *method, const double counts[TOPDOWN_EVENTS],
                    double percent[TOPDOWN_SHARES]);
