/* Charges a core's cycles to instructions: what each variant saves, and the critical path. */
#pragma once

#include "counters/model/accesses.h"
#include "counters/model/cycles.h"

/* All that is kept for one instruction of the program. */
struct site_state {
    struct stall_counts counts;
    struct stride_watch watch;
    uint32_t blocking_store; /* its site plus one, or 0 */
    uint32_t store_distance; /* stores since the one that last forwarded to it */
    uint64_t forwarded_run;  /* in which of its runs that was */
};

/* What one executed instruction last waited for, as the trace is. Steps are numbered from 1. */
struct path_step {
    uint32_t site;
    uint32_t producer;   /* the step whose result it waited for, or 0 */
    uint32_t front_wait; /* the step whose end let it be dispatched, or 0 */
    bool last_to_retire; /* it retired when it was done, and not behind the one before */
    float latency;       /* from its last input to its result */
};

enum { PATH_STEPS = 8192 };

/* Starts zeroed. */
struct blame {
    struct cycles retired; /* the time that has been charged */
    uint32_t culprits[STALL_COUNT];
    unsigned stalls_seen;
    double cycles;
    uint32_t step_count;
    struct path_step steps[PATH_STEPS + 1];
};

/*
 * Charges the time up to `retired` to the site. What a variant gains goes to the last site that had
 * its cause: this one, if its bit is in `stalls`.
 */
void blame_advance(struct blame *blame, struct site_state *sites, uint32_t site, unsigned stalls,
                   const struct cycles *retired);

/* Follows the critical path back through the steps, and forgets them. */
void blame_path(struct blame *blame, struct site_state *sites);
