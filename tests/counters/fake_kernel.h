/*
 * Stands in for counters/pmu/kernel.c. It follows the rules of Linux's arch/x86/events: a group is
 * checked against an empty PMU when it opens, and runs only if it fits beside the NMI watchdog.
 * fake_machines.h has the machines.
 */
// NOLINTBEGIN(misc-definitions-in-headers): they replace kernel.c in the one file that has this
#pragma once

#include "base/memory.h"
#include "counters/pmu/group.h"
#include "counters/pmu/kernel.h"

#include <errno.h>
#include <math.h>

/* The counters that an event may use, as bits in the kernel's order. */
#define FIXED(n) (UINT64_C(1) << (32 + (n)))
#define METRIC(n) (UINT64_C(1) << (48 + (n)))

enum { CYCLES = 0x3c, INSTRUCTIONS = 0xc0, REF_CYCLES = 0x300, SLOTS = 0x400, FAKE_CPUS = 8 };

struct fake_count {
    uint64_t code;
    double per_trip; /* of the known loop */
};

struct fake_pmu {
    uint32_t type;
    unsigned first_cpu, last_cpu;
    unsigned general, fixed, metrics; /* how many counters of each kind */
    bool is_amd;
    uint64_t (*constraint)(uint64_t code); /* the general counters that it may use; NULL: any */
    const struct fake_count *counts;       /* ends with a zero; other codes count nothing */
};

struct fake_event {
    struct perf_event_attr attr;
    pid_t pid;
    int cpu, leader, ring_fd;
    bool open;
    uint64_t reads;
    struct perf_event_mmap_page *ring;
};

/* Start each test with fake_reset, or with a machine. */
static struct fake_kernel {
    struct strings paths, texts;
    cpu_set_t affinity, others_affinity;
    struct fake_pmu pmus[2];
    uint32_t msr_type;

    int refusal, hardware_refusal, kernel_refusal; /* errno for all, or for some events */
    uint64_t unsupported, dead; /* a bit for each generic event that is refused, or counts 0 */
    unsigned watchdogs;         /* pinned cycles events */
    unsigned host_holds;        /* the last general counters of a guest, which then read 0 */
    double truth;               /* the factor by which counts are off */
    bool short_reads;
    uint64_t max_rate;
    unsigned max_precision;
    size_t lockable;

    struct fake_event events[512];
    size_t opens;
} fake;

static inline void fake_file(const char *path, const char *text)
{
    size_t at = 0;
    while (at < fake.paths.count && strcmp(fake.paths.items[at], path) != 0)
        at++;
    if (at == fake.paths.count) {
        strings_add(&fake.paths, path);
        strings_add(&fake.texts, "");
    }
    free(fake.texts.items[at]);
    fake.texts.items[at] = xstrdup(text);
}

/* A PMU of four general counters, and nothing in sysfs. */
static inline void fake_reset(void)
{
    strings_free(&fake.paths);
    strings_free(&fake.texts);
    fake = (struct fake_kernel){.pmus = {{PERF_TYPE_RAW, 0, CPU_SETSIZE - 1, .general = 4}},
                                .truth = 1,
                                .max_rate = 100000,
                                .lockable = SIZE_MAX};
    for (size_t cpu = 0; cpu < FAKE_CPUS; cpu++)
        CPU_SET(cpu, &fake.affinity);
    fake.others_affinity = fake.affinity;
}

#define EACH_OPEN(e)                                                                               \
    for (struct fake_event * (e) = fake.events; (e) < fake.events + COUNT_OF(fake.events); (e)++)  \
        if ((e)->open)

static inline size_t fake_still_open(void)
{
    size_t count = 0;
    EACH_OPEN(e)
        count++;
    return count;
}

static bool is_generic(const struct perf_event_attr *attr)
{
    return attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
}

static const struct fake_pmu *pmu_of(const struct perf_event_attr *attr)
{
    uint64_t type = is_generic(attr) ? attr->config >> PERF_PMU_TYPE_SHIFT : attr->type;
    for (size_t i = 0; i < COUNT_OF(fake.pmus); i++)
        if (fake.pmus[i].type == (type ? type : PERF_TYPE_RAW))
            return &fake.pmus[i];
    return NULL;
}

/* The kernel's event maps. */
static uint64_t code_of(const struct perf_event_attr *attr)
{
    static const uint64_t intel[] = {CYCLES, INSTRUCTIONS, 0x4f2e, 0x412e, 0xc4,
                                     0xc5,   0x13c,        0,      0,      REF_CYCLES};
    static const uint64_t amd[] = {0x76, INSTRUCTIONS, 0xff60, 0x964, 0xc2, 0xc3, 0, 0xa9, 0, 0};
    if (attr->type == PERF_TYPE_HW_CACHE)
        return 0x1b7;
    return attr->type != PERF_TYPE_HARDWARE
               ? attr->config
               : (pmu_of(attr)->is_amd ? amd : intel)[attr->config & PERF_HW_EVENT_MASK];
}

static bool is_metric(uint64_t code)
{
    return (code & ~UINT64_C(0x700)) == 0x8000;
}

static uint64_t counters_for(const struct fake_pmu *pmu, uint64_t code)
{
    uint64_t general = (UINT64_C(1) << pmu->general) - 1;
    uint64_t fixed = FIXED(pmu->fixed) - FIXED(0), metrics = METRIC(pmu->metrics) - METRIC(0);
    if (pmu->fixed == 0)
        return general;
    if (code == INSTRUCTIONS || code == CYCLES)
        return general | FIXED(code == CYCLES);
    if (code == REF_CYCLES || code == SLOTS)
        return fixed & FIXED(code == SLOTS ? 3 : 2);
    if (is_metric(code))
        return metrics & METRIC(code >> 8 & 7);
    return general & (pmu->constraint ? pmu->constraint(code) : UINT64_MAX);
}

/* Fixed counters are tried first, then the general ones from the lowest. */
static bool assign(const uint64_t *allowed, size_t count, uint64_t taken, uint64_t *given)
{
    for (unsigned turn = 0; count > 0 && turn < 64; turn++) {
        *given = UINT64_C(1) << (turn + 32) % 64;
        if (*given & *allowed & ~taken && assign(allowed + 1, count - 1, taken | *given, given + 1))
            return true;
    }
    return count == 0;
}

/* Gives each of the group's hardware events a counter, in order, and then the watchdogs. */
static bool schedule(int leader, unsigned watchdogs, uint64_t given[2 * MAX_GROUP])
{
    uint64_t allowed[2 * MAX_GROUP];
    size_t count = 0;
    const struct fake_pmu *pmu = NULL;
    EACH_OPEN(e)
        if (e->leader == leader && pmu_of(&e->attr)) {
            if (pmu && pmu != pmu_of(&e->attr))
                return false;
            pmu = pmu_of(&e->attr);
            allowed[count++] = counters_for(pmu, code_of(&e->attr));
        }
    while (pmu && watchdogs--)
        allowed[count++] = counters_for(pmu, CYCLES);
    return assign(allowed, count, 0, given);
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
    if (attr->freq && attr->sample_freq > fake.max_rate)
        return EINVAL;
    if (attr->type == PERF_TYPE_SOFTWARE)
        return 0;
    if (fake.msr_type && attr->type == fake.msr_type)
        return attr->exclude_user || attr->exclude_kernel || attr->exclude_hv ? EINVAL : 0;
    if (fake.hardware_refusal)
        return fake.hardware_refusal;
    if (!pmu_of(attr) || is_among(attr, fake.unsupported) || !code_of(attr))
        return ENOENT;
    if (attr->precise_ip > fake.max_precision)
        return EOPNOTSUPP;
    const struct perf_event_attr *leader = group_fd < 0 ? attr : &fake.events[group_fd].attr;
    bool led_by_slots = leader->type == attr->type && leader->config == SLOTS;
    return pmu_of(attr)->metrics && is_metric(code_of(attr)) && !led_by_slots ? EINVAL : 0;
}

int kernel_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    fake.opens++;
    errno = refusal_of(attr, group_fd);
    if (errno)
        return -1;
    int fd = 0;
    while (fake.events[fd].open)
        fd++;
    fake.events[fd] = (struct fake_event){*attr, pid, cpu, group_fd < 0 ? fd : group_fd, .open = 1};
    uint64_t given[2 * MAX_GROUP];
    fake.events[fd].open = schedule(fake.events[fd].leader, 0, given);
    errno = EINVAL;
    return fake.events[fd].open ? fd : -1;
}

bool kernel_enable(int fd)
{
    return fake.events[fd].open;
}

static double per_trip_of(const struct perf_event_attr *attr)
{
    const struct fake_pmu *pmu = pmu_of(attr);
    if (is_among(attr, fake.dead))
        return 0;
    if (is_among(attr, 1 << PERF_COUNT_HW_BRANCH_MISSES))
        return 0.002;
    if (!pmu || !pmu->counts || is_generic(attr))
        return fake.truth * (is_among(attr, 1 << PERF_COUNT_HW_INSTRUCTIONS) ? 2 : 1);
    const struct fake_count *count = pmu->counts;
    while (count->code && count->code != attr->config)
        count++;
    return count->per_trip;
}

/* A task spreads its time evenly over the CPUs that it may use. */
static double share_of_time(const struct fake_event *event)
{
    const cpu_set_t *cpus = event->pid ? &fake.others_affinity : &fake.affinity;
    const struct fake_pmu *pmu = pmu_of(&event->attr);
    double here = 0;
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        here += CPU_ISSET(cpu, cpus) && (event->cpu < 0 || (size_t)event->cpu == cpu) &&
                (!pmu || (pmu->first_cpu <= cpu && cpu <= pmu->last_cpu));
    return here / CPU_COUNT(cpus);
}

/* Each read finds that one more trial has gone by. */
ssize_t kernel_read(int fd, void *into, size_t size)
{
    enum { TRIAL_NS = 840000 };
    uint64_t given[2 * MAX_GROUP], *counter = given;
    double trials = (double)++fake.events[fd].reads;
    double ran = schedule(fd, fake.watchdogs, given) ? trials * share_of_time(&fake.events[fd]) : 0;
    struct reading reading = {.enabled_ns = (uint64_t)trials * TRIAL_NS,
                              .running_ns = (uint64_t)round(ran * TRIAL_NS)};
    EACH_OPEN(e)
        if (e->leader == fd) {
            const struct fake_pmu *pmu = pmu_of(&e->attr);
            bool held = pmu && ran > 0 && (uint32_t)*counter++ >> (pmu->general - fake.host_holds);
            reading.values[reading.count++] =
                held ? 0 : (uint64_t)round(ran * TRIAL_TRIPS * per_trip_of(&e->attr));
        }
    bool grouped = fake.events[fd].attr.read_format & PERF_FORMAT_GROUP;
    size_t whole = (READING_HEADER_WORDS + (grouped ? reading.count : 0)) * sizeof(uint64_t);
    if (fake.short_reads || size < whole)
        return 0;
    memcpy(into, &reading, whole);
    return (ssize_t)whole;
}

void kernel_close(int fd)
{
    fake.events[fd].open = false;
}

void *kernel_map(int fd, size_t size)
{
    if (size > fake.lockable)
        return NULL;
    fake.lockable -= size;
    return fake.events[fd].ring = xcalloc(1, size);
}

void kernel_unmap(void *ring, size_t size)
{
    fake.lockable += size;
    free(ring);
}

bool kernel_redirect(int fd, int ring_fd)
{
    fake.events[fd].ring_fd = ring_fd;
    return fake.events[fd].cpu == fake.events[ring_fd].cpu;
}

bool kernel_get_affinity(pid_t tid, cpu_set_t *cpus)
{
    *cpus = tid ? fake.others_affinity : fake.affinity;
    return true;
}

bool kernel_set_affinity(const cpu_set_t *cpus)
{
    fake.affinity = *cpus;
    return true;
}

char *kernel_setting(const char *path)
{
    if (strcmp(path, "/proc/sys/kernel/perf_event_max_sample_rate") == 0)
        return xprintf("%llu", (unsigned long long)fake.max_rate);
    for (size_t i = 0; i < fake.paths.count; i++)
        if (strcmp(fake.paths.items[i], path) == 0)
            return xstrdup(fake.texts.items[i]);
    return NULL;
}

/* Every process has one thread. */
void kernel_list(const char *folder, struct strings *names)
{
    if (starts_with(folder, "/proc/"))
        strings_adopt(names, xprintf("%ld", strtol(folder + strlen("/proc/"), NULL, 10)));
    for (size_t i = 0; i < fake.paths.count; i++) {
        const char *path = fake.paths.items[i];
        if (!starts_with(path, folder) || path[strlen(folder)] != '/')
            continue;
        const char *rest = path + strlen(folder) + 1;
        char *name = xstrndup(rest, strcspn(rest, "/"));
        strings_add_once(names, name);
        free(name);
    }
}
// NOLINTEND(misc-definitions-in-headers)
