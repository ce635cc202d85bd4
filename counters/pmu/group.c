/*
 * Opens and reads groups. They are never pinned: a thread's pinned group that does not fit stops
 * its clocks along with its counts, so that nothing would show the loss.
 */
#include "counters/pmu/group.h"

#include "counters/pmu/kernel.h"
#include "counters/pmu/known_loop.h"

#include <errno.h>
#include <sys/param.h>

/* The groups of two core types start and are read a moment apart: one part in this many. */
enum { SKEW = 1000 };

bool members_have_hardware(const struct members *members)
{
    for (size_t i = 0; i < members->count; i++)
        if (event_is_hardware(members->events[i]))
            return true;
    return false;
}

static bool add_member(struct group *group, struct perf_event_attr attr, pid_t pid,
                       enum group_start start)
{
    bool leads = group->count == 0;
    attr.read_format =
        PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    attr.inherit = 1;
    attr.disabled = leads;
    attr.enable_on_exec = leads && start == START_AT_EXEC;
    int fd = kernel_open(&attr, pid, -1, leads ? -1 : group->fds[0]);
    if (fd >= 0)
        group->fds[group->count++] = fd;
    return fd >= 0;
}

bool group_open(struct group *group, const struct members *members, uint32_t pmu_type, pid_t pid,
                enum group_start start)
{
    *group = (struct group){0};
    bool ok = true;
    for (size_t i = 0; ok && i < members->count; i++)
        ok = add_member(group, event_attr_on(members->events[i], pmu_type), pid, start);
    ok = ok && (start == START_AT_EXEC || kernel_enable(group->fds[0]));
    if (!ok)
        group_close(group);
    return ok;
}

void group_close(struct group *group)
{
    int errnum = errno;
    while (group->count > 0)
        kernel_close(group->fds[--group->count]);
    errno = errnum;
}

/* False if the kernel gave less than the whole group. */
static bool group_read(const struct group *group, struct reading *reading)
{
    size_t size = (READING_HEADER_WORDS + group->count) * sizeof(uint64_t);
    return kernel_read(group->fds[0], reading, sizeof *reading) == (ssize_t)size;
}

bool reading_is_whole(const struct reading *rise)
{
    return rise->running_ns == rise->enabled_ns;
}

bool groups_read_sum(const struct group *groups, size_t count, struct reading *sum)
{
    if (!group_read(groups, sum))
        return false;
    for (const struct group *group = groups + 1; group < groups + count; group++) {
        struct reading part;
        if (!group_read(group, &part))
            return false;
        sum->enabled_ns = MIN(sum->enabled_ns, part.enabled_ns);
        sum->running_ns += part.running_ns;
        for (size_t i = 0; i < group->count; i++)
            sum->values[i] += part.values[i];
    }
    return count == 1 ? reading_is_whole(sum)
                      : sum->running_ns >= sum->enabled_ns - sum->enabled_ns / SKEW;
}

static bool count_known_work(const struct group *group, struct reading *rise)
{
    struct reading before;
    if (!group_read(group, &before))
        return false;
    known_loop(TRIAL_TRIPS);
    erratic_loops(256);
    if (!group_read(group, rise))
        return false;
    rise->enabled_ns -= before.enabled_ns;
    rise->running_ns -= before.running_ns;
    for (size_t i = 0; i < group->count; i++)
        rise->values[i] -= before.values[i];
    return reading_is_whole(rise);
}

enum trial group_try(const struct members *members, uint32_t pmu_type, struct reading *rise)
{
    struct group group;
    if (!group_open(&group, members, pmu_type, 0, START_NOW))
        return TRIAL_REFUSED;
    bool counted = count_known_work(&group, rise);
    group_close(&group);
    return counted ? TRIAL_COUNTED : TRIAL_NOT_SCHEDULED;
}
