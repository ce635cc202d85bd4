/* Decides for each event what will count it on this machine, and in which group. */
#pragma once

#include "base/buffer.h"
#include "counters/pmu/event_list.h"
#include "counters/pmu/pmu.h"
#include "counters/pmu/topdown.h"

enum origin {
    FROM_NOWHERE,
    FROM_PMU,
    FROM_SOFTWARE,
    FROM_RUSAGE,
    FROM_TRACER,
    FROM_CLOCK,
};

/* none, pmu, software, rusage, tracer or clock. */
const char *origin_name(enum origin origin);

/* What becomes of a count: a unit of its own, the top-down shares, or nothing. */
enum counter_role { ROLE_UNIT, ROLE_TOPDOWN, ROLE_HELPER };

struct counter {
    struct event event;
    enum origin origin;
    enum counter_role role;
    unsigned bundle;   /* if not 0, counters with the same number are never parted */
    size_t group;      /* for FROM_PMU and FROM_SOFTWARE */
    uint64_t per_trip; /* what it counts for one trip of an empty loop */
    char *why_not;     /* for FROM_NOWHERE: the cause, then the remedy */
};

/* Each bundle may need a leader that was not asked for. */
enum { MAX_COUNTERS = 2 * (MAX_EVENTS + TOPDOWN_EVENTS) };

/* The counters are in the order asked for, and those that cperf adds follow. */
struct plan {
    struct counter *counters;
    size_t count, groups;
    const struct topdown_method *topdown; /* or NULL; its counters are in its own order */
};

/*
 * Tries each event, then finds groups that really run, with cycles beside instructions if they
 * fit. Hardware events get their stand-ins, where there are any, unless `pmu` is usable.
 */
void plan_make(struct plan *plan, const struct event_list *events, const struct pmu *pmu);
void plan_free(struct plan *plan);

/* Whether `-counters topdown` gives shares on this PMU. */
bool plan_has_topdown(const struct pmu *pmu);

/* Takes this origin from the counters that have it. */
void plan_forgo(struct plan *plan, enum origin origin, const char *why);

/* What would count this event alone. Free its `why_not`. */
struct counter counter_choose(const struct event *event, const struct pmu *pmu);

bool counter_in_group(const struct counter *counter, size_t group);
/* Whether getrusage gives the same quantity. */
bool counter_has_usage(const struct counter *counter);

/* The group's events, the leader first; `at` receives each one's place among the counters. */
void plan_members(const struct plan *plan, size_t group, struct members *members,
                  size_t at[MAX_GROUP]);

/* Moves the second half of a group to a new one. False if its members cannot be parted. */
bool plan_split(struct plan *plan, size_t group);

/* Finds cycles and instructions that are counted over the same scope. */
bool plan_ratio(const struct plan *plan, size_t *instructions, size_t *cycles);
