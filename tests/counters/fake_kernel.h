/* Stands in for counters/pmu/kernel.c: a PMU with few slots, and /sys and /proc from a table. */
// NOLINTBEGIN(misc-definitions-in-headers): they replace kernel.c in the one file that includes
// this
#pragma once

#include "base/memory.h"
#include "counters/pmu/group.h"
#include "counters/pmu/kernel.h"

#include <errno.h>
#include <string.h>

struct fake_event {
    struct perf_event_attr attr;
    int leader;
    bool open;
    uint64_t reads;
};

/* Start each test with fake_reset. */
static struct fake_kernel {
    const char *files[8][2]; /* path and text */
    cpu_set_t affinity;
    int refusal, hardware_refusal, kernel_refusal; /* errno for all, or for some events */
    uint64_t unsupported, dead; /* a bit for each generic event that is refused, or counts 0 */
    size_t slots, taken;        /* the open checks against `slots`, as if none were taken */
    double truth;               /* the factor by which counts are off */
    bool short_reads;
    /* If not 0, the only PMU type that opens, and the only CPU on which it counts. */
    uint32_t core_type;
    size_t core_cpu;

    struct fake_event events[64];
    size_t opens;
} fake;

static inline void fake_reset(void)
{
    fake = (struct fake_kernel){.slots = 4, .truth = 1};
    for (size_t cpu = 0; cpu < 8; cpu++)
        CPU_SET(cpu, &fake.affinity);
}

static inline void fake_file(const char *path, const char *text)
{
    size_t at = 0;
    while (fake.files[at][0] && strcmp(fake.files[at][0], path) != 0)
        at++;
    fake.files[at][0] = path;
    fake.files[at][1] = text;
}

static inline void fake_reset_hybrid(void)
{
    fake_reset();
    fake_file("/sys/bus/event_source/devices/cpu_core/type", "4");
    fake_file("/sys/bus/event_source/devices/cpu_core/cpus", "0-2,7");
    fake_file("/sys/bus/event_source/devices/cpu_atom/type", "10");
    fake_file("/sys/bus/event_source/devices/cpu_atom/cpus", "3-6");
}

static inline size_t fake_still_open(void)
{
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(fake.events); i++)
        count += fake.events[i].open;
    return count;
}

static size_t slots_of_group(int leader)
{
    size_t count = 0;
    for (const struct fake_event *e = fake.events; e < fake.events + COUNT_OF(fake.events); e++)
        count += e->open && e->leader == leader && e->attr.type != PERF_TYPE_SOFTWARE;
    return count;
}

static bool is_among(const struct perf_event_attr *attr, uint64_t generic_events)
{
    return attr->type == PERF_TYPE_HARDWARE && (generic_events >> (attr->config & 63) & 1);
}

static int refusal_of(const struct perf_event_attr *attr, int group_fd)
{
    if (fake.refusal)
        return fake.refusal;
    if (fake.kernel_refusal && !attr->exclude_kernel)
        return fake.kernel_refusal;
    if (attr->type == PERF_TYPE_SOFTWARE)
        return 0;
    if (fake.hardware_refusal)
        return fake.hardware_refusal;
    bool generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    uint64_t pmu_type = generic ? attr->config >> PERF_PMU_TYPE_SHIFT : attr->type;
    if (is_among(attr, fake.unsupported) || (fake.core_type && pmu_type != fake.core_type))
        return ENOENT;
    return slots_of_group(group_fd) == fake.slots ? EINVAL : 0;
}

int kernel_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    (void)pid, (void)cpu;
    fake.opens++;
    errno = refusal_of(attr, group_fd);
    if (errno)
        return -1;
    int fd = 0;
    while (fake.events[fd].open)
        fd++;
    fake.events[fd] = (struct fake_event){*attr, group_fd < 0 ? fd : group_fd, true, 0};
    return fd;
}

bool kernel_enable(int fd)
{
    return fake.events[fd].open;
}

static uint64_t count_in_a_trial(const struct perf_event_attr *attr)
{
    if (is_among(attr, fake.dead))
        return 0;
    if (is_among(attr, 1 << PERF_COUNT_HW_BRANCH_MISSES))
        return 200;
    bool instructions = is_among(attr, 1 << PERF_COUNT_HW_INSTRUCTIONS);
    return (uint64_t)(fake.truth * TRIAL_TRIPS * (instructions ? 2 : 1));
}

static bool stays_on_core_type(void)
{
    return !fake.core_type ||
           (CPU_ISSET(fake.core_cpu, &fake.affinity) && CPU_COUNT(&fake.affinity) < 8);
}

/* Each read finds that one more trial has gone by. */
ssize_t kernel_read(int fd, void *into, size_t size)
{
    (void)size;
    uint64_t trials = ++fake.events[fd].reads;
    bool runs = slots_of_group(fd) + fake.taken <= fake.slots && stays_on_core_type();
    struct reading *reading = into;
    *reading = (struct reading){.enabled_ns = trials * 1000, .running_ns = runs * trials * 1000};
    for (const struct fake_event *e = fake.events; e < fake.events + COUNT_OF(fake.events); e++)
        if (e->open && e->leader == fd)
            reading->values[reading->count++] = runs * trials * count_in_a_trial(&e->attr);
    return fake.short_reads ? 0 : (ssize_t)((READING_HEADER_WORDS + reading->count) * 8);
}

void kernel_close(int fd)
{
    fake.events[fd].open = false;
}

bool kernel_get_affinity(cpu_set_t *cpus)
{
    *cpus = fake.affinity;
    return true;
}

bool kernel_set_affinity(const cpu_set_t *cpus)
{
    fake.affinity = *cpus;
    return true;
}

char *kernel_setting(const char *path)
{
    for (size_t i = 0; fake.files[i][0]; i++)
        if (strcmp(fake.files[i][0], path) == 0)
            return xstrdup(fake.files[i][1]);
    return NULL;
}
// NOLINTEND(misc-definitions-in-headers)
