/* Counts one target: a group, CPU time and getrusage, as far as the tally awaits them. */
#pragma once

#include "runner/instruments/counting/tally.h"

struct counting_pass {
    const struct job *job;
    size_t group_index; /* or NO_GROUP */
    struct members members;
    struct amounts per_trip; /* of an empty loop */
    const struct pmu *pmu;
    size_t core_types;    /* on each of which the group is opened; 1 unless they are summed */
    struct group *groups; /* that many for each process or thread that was attached */
    size_t group_count;
    int refusal;     /* the errno, if the group did not open */
    bool incomplete; /* the group was off the PMU during a batch */
    uint32_t flags;
    struct edge_sums sums;
    double clock_cycles; /* each batch's CPU time times the core clock beside it */
};

/* Readies the pass, which must stay in place, for the next group, and gives the observer to open
 * the target with. */
struct observer counting_pass_start(struct counting_pass *pass, const struct tally *tally,
                                    const struct job *job);

/* After the target has ended: gives the tally what was counted. */
void counting_pass_deliver(const struct counting_pass *pass, struct tally *tally);

/* Whether the target left its CPU so seldom that a virtual PMU does not slow it. */
bool counting_pass_seldom_switched(const struct counting_pass *pass);

/* Accepts a zeroed pass, and one that is closed. */
void counting_pass_close(struct counting_pass *pass);
