/* Events that the kernel counts together or not at all, on a task and on all that it starts. */
#pragma once

#include "counters/pmu/event.h"

#include <sys/types.h>

enum { MAX_GROUP = 32 };

/* The first one leads. */
struct members {
    const struct event *events[MAX_GROUP];
    size_t count;
};

/* Starts zeroed. A read of `fds[0]` gives a `struct reading`. */
struct group {
    int fds[MAX_GROUP];
    size_t count;
};

enum group_start { START_NOW, START_AT_EXEC };

/* Whether any of them needs the cores' PMU. */
bool members_have_hardware(const struct members *members);

/*
 * `pmu_type` is as in event_attr_on, and `pid` 0 is this thread. On failure nothing stays open, and
 * errno says why.
 */
bool group_open(struct group *group, const struct members *members, uint32_t pmu_type, pid_t pid,
                enum group_start start);
void group_close(struct group *group);

/* In the kernel's layout. Counts are never reset, since that spares threads that have ended. */
struct reading {
    uint64_t count, enabled_ns, running_ns;
    uint64_t values[MAX_GROUP];
};

enum { READING_HEADER_WORDS = 3 };

/* Whether the group was on the PMU all the time. If not, its counts are of no use. */
bool reading_is_whole(const struct reading *rise);

/*
 * Reads one task's groups, one for each core type, and adds them up. False unless between them
 * they counted all the time.
 */
bool groups_read_sum(const struct group *groups, size_t count, struct reading *sum);

enum trial { TRIAL_COUNTED, TRIAL_REFUSED, TRIAL_NOT_SCHEDULED };

/* The trips of the known loop in a trial, and a bound on all the other instructions in it. */
enum { TRIAL_TRIPS = 100000, TRIAL_EXTRA = 50000 };

/*
 * Counts known work on this thread. An open proves little: the kernel checks a group against an
 * empty PMU, while the NMI watchdog may hold a slot. After TRIAL_REFUSED errno says why.
 */
enum trial group_try(const struct members *members, uint32_t pmu_type, struct reading *rise);
