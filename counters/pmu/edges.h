/* Takes the harness's own share out of what was counted between the edges of the loop. */
#pragma once

#include "counters/pmu/group.h"

/* Places in `struct amounts`. A group's members follow each other from AMOUNT_MEMBERS. */
enum amount { AMOUNT_CPU_NS, AMOUNT_PAGE_FAULTS, AMOUNT_CONTEXT_SWITCHES, AMOUNT_MEMBERS };

struct amounts {
    double of[AMOUNT_MEMBERS + MAX_GROUP];
};

enum { EDGE_PROBES = 5 };

/* The median of each amount, so that an interrupt in one probe does no harm. */
struct amounts amounts_median(const struct amounts probes[EDGE_PROBES]);

/* Adds `factor` times `more`. */
void amounts_add(struct amounts *sum, const struct amounts *more, double factor);

/* What a number of batches counted, and what their edges cost. */
struct edge_sums {
    struct amounts counted;
    struct amounts start_and_stop, pause_and_resume; /* once each */
    uint64_t iterations, batches, pauses;
    uint64_t timed_ns; /* summed over the threads of the loop */
};

/* The work's own share of one iteration, never below 0. */
struct amounts edges_per_op(const struct edge_sums *sums);

/* The same for an amount that is time on the CPU, at this place. */
double edges_cpu_ns_per_op(const struct edge_sums *sums, size_t at);

/* The core clock during a batch, from its measurements before and after. */
double clock_between(double before_ghz, double after_ghz);
