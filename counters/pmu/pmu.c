/* Finds the PMU, and tries it on known work before trusting it. */
#include "counters/pmu/pmu.h"

#include "base/memory.h"
#include "counters/pmu/kernel.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

/* What a trial must count in user space. Virtual PMUs are known to count 0, or far too little. */
static const struct expectation {
    uint64_t config, least, most;
} expectations[] = {
    {PERF_COUNT_HW_INSTRUCTIONS, 2 * TRIAL_TRIPS * 99 / 100, 2 * TRIAL_TRIPS + TRIAL_EXTRA},
    {PERF_COUNT_HW_BRANCH_INSTRUCTIONS, TRIAL_TRIPS * 99 / 100, TRIAL_TRIPS + TRIAL_EXTRA},
    {PERF_COUNT_HW_CPU_CYCLES, TRIAL_TRIPS / 8, TRIAL_TRIPS * 1000},
    {PERF_COUNT_HW_REF_CPU_CYCLES, TRIAL_TRIPS / 32, TRIAL_TRIPS * 1000},
    {PERF_COUNT_HW_BRANCH_MISSES, 1, TRIAL_TRIPS / 2},
};

/* One disturbed trial should not condemn a PMU. */
enum { ATTEMPTS = 3 };

static const struct expectation *expectation_of(const struct event *event)
{
    for (const struct expectation *e = expectations; e < expectations + COUNT_OF(expectations); e++)
        if (event_is(event, PERF_TYPE_HARDWARE, e->config) && !event->attr.exclude_user)
            return e;
    return NULL;
}

static bool is_plausible(const struct event *event, uint64_t count, struct error *why_not)
{
    const struct expectation *e = expectation_of(event);
    return !e || (count >= e->least && (count <= e->most || !event->attr.exclude_kernel)) ||
           error_set(why_not,
                     "the PMU counts falsely (%" PRIu64 " %s in a loop of %d trips), as some "
                     "hypervisors' do; use bare metal or another hypervisor",
                     count, event->name, TRIAL_TRIPS);
}

static enum trial try_on(const struct pmu *pmu, const struct members *members, struct reading *rise)
{
    cpu_set_t own;
    bool moved = pmu->core_type && kernel_get_affinity(0, &own) && kernel_set_affinity(&pmu->cpus);
    enum trial trial = group_try(members, pmu->type, rise);
    int errnum = errno;
    if (moved)
        kernel_set_affinity(&own);
    errno = errnum;
    return trial;
}

static bool counts_on(const struct pmu *pmu, const struct members *members, struct reading *rise,
                      struct error *why_not)
{
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        enum trial trial = try_on(pmu, members, rise);
        if (trial == TRIAL_REFUSED) {
            pmu_explain_refusal(members->events[members->count - 1], errno, why_not);
            return false;
        }
        bool ok = trial == TRIAL_COUNTED ||
                  error_set(why_not, "the PMU has no free counter; stop any other profiler, or the "
                                     "NMI watchdog with `sysctl kernel.nmi_watchdog=0`");
        for (size_t i = 0; ok && i < members->count; i++)
            ok = is_plausible(members->events[i], rise->values[i], why_not);
        if (ok)
            return true;
    }
    return false;
}

/*
 * A guest's counter that the host has no room for seems to run, and reads 0, which for most events
 * could be true. So the group is tried again with `branches` in place of each of those.
 */
static bool host_has_room(const struct pmu *pmu, const struct members *members,
                          struct error *why_not)
{
    struct event branches;
    struct members known = *members;
    struct reading rise;
    event_parse("branches", &branches, why_not);
    for (size_t i = 0; i < known.count; i++)
        if (event_is_hardware(known.events[i]) && !expectation_of(known.events[i]) &&
            !event_is_slots(known.events[i]) && !event_needs_slots(known.events[i]))
            known.events[i] = &branches;
    return memcmp(known.events, members->events, sizeof known.events) == 0 ||
           counts_on(pmu, &known, &rise, why_not);
}

bool pmu_counts(const struct pmu *pmu, const struct members *members, uint64_t *per_trip,
                struct error *why_not)
{
    struct reading rise;
    if ((pmu->next && !pmu_counts(pmu->next, members, NULL, why_not)) ||
        !counts_on(pmu, members, &rise, why_not))
        return false;
    for (size_t i = 0; per_trip && i < members->count; i++)
        per_trip[i] = (rise.values[i] + TRIAL_TRIPS / 2) / TRIAL_TRIPS;
    return !pmu->cpu.is_guest || host_has_room(pmu, members, why_not);
}

static void check(struct pmu *pmu)
{
    static const char *const essential[] = {"instructions", "cycles"};
    pmu->usable = true;
    for (size_t i = 0; pmu->usable && i < COUNT_OF(essential); i++) {
        struct event event;
        pmu->usable = event_parse(essential[i], &event, &pmu->why_not) &&
                      pmu_counts(pmu, &(struct members){{&event}, 1}, NULL, &pmu->why_not);
    }
    if (pmu->usable)
        pmu->cpu = cpu_identify();
}

void pmu_probe(const cpu_set_t *cpus, struct pmu *pmus, size_t most)
{
    struct core_type types[CORE_TYPES];
    size_t found = cpu_core_types(cpus, types), count = MIN(found, most);
    pmus[0] = (struct pmu){0};
    for (size_t i = 0; i < count; i++)
        pmus[i] = (struct pmu){.core_type = types[i].name,
                               .cpus = types[i].cpus,
                               .type = types[i].perf_type,
                               .next = i + 1 < count ? &pmus[i + 1] : NULL};
    check(pmus);
}

static bool lists(const struct pmu *pmu, const struct core_type *types, size_t count)
{
    for (; count > 0 && pmu && pmu->core_type == types->name; count--, types++)
        pmu = pmu->next;
    return count == 0 && (!pmu || !pmu->core_type);
}

static const struct pmu *find(const cpu_set_t *cpus, size_t most)
{
    static struct pmu tried[1 << CORE_TYPES][CORE_TYPES];
    static size_t count;
    struct core_type types[CORE_TYPES];
    size_t found = cpu_core_types(cpus, types);
    for (size_t i = 0; i < count; i++)
        if (lists(tried[i], types, MIN(found, most)))
            return tried[i];
    pmu_probe(cpus, tried[count], most);
    return tried[count++];
}

const struct pmu *pmu_find(const cpu_set_t *cpus)
{
    return find(cpus, 1);
}

const struct pmu *pmu_find_all(const cpu_set_t *cpus)
{
    return find(cpus, CORE_TYPES);
}

void pmu_narrow(const struct pmu *pmu, cpu_set_t *cpus)
{
    if (pmu->usable && pmu->core_type)
        CPU_AND(cpus, cpus, &pmu->cpus);
}

bool pmu_aim(const struct pmu *pmu, struct event *event, struct error *why_not)
{
    if (pmu->next && (event->spelling != SPELT_GENERIC || *event->pmu))
        return error_set(why_not,
                         "the work may run on several core types of this hybrid CPU, and "
                         "each has events of its own; keep it on one with -pin or taskset");
    bool elsewhere = pmu->core_type ? *event->pmu && strcmp(event->pmu, pmu->core_type) != 0
                                    : cpu_is_core_type(event->pmu);
    elsewhere |= pmu->core_type && event->spelling == SPELT_LIBPFM &&
                 event->attr.type != PERF_TYPE_HARDWARE && event->attr.type != PERF_TYPE_HW_CACHE &&
                 event->attr.type != pmu->type;
    if (elsewhere && !pmu->core_type)
        return error_set(why_not, "this CPU is not hybrid; write cpu/.../");
    if (elsewhere)
        return error_set(why_not,
                         "the work runs on %s, and this event is another core type's; "
                         "choose that with -pin or taskset",
                         pmu->core_type);
    if (event->spelling == SPELT_SYSFS)
        return event_encode_for(event, pmu->core_type, why_not);
    if (pmu->core_type && event->spelling == SPELT_RAW)
        event->attr.type = pmu->type;
    event->attr = event_attr_on(event, pmu->type);
    return true;
}

static void explain_permission(const struct event *event, struct error *into)
{
    char *setting = kernel_setting("/proc/sys/kernel/perf_event_paranoid");
    long needed = event->attr.exclude_kernel ? 2 : 1;
    if (setting && strtol(setting, NULL, 10) > needed)
        error_format(into,
                     "kernel.perf_event_paranoid is %s, which forbids %s; run "
                     "`sudo sysctl kernel.perf_event_paranoid=%ld`",
                     setting, needed == 1 ? "counting in the kernel" : "perf events", needed);
    else
        error_format(into, "permission is denied though kernel.perf_event_paranoid allows it; "
                           "the process is another user's, or a security module forbids it");
    free(setting);
}

/* Every PMU has these two, so without them there is none. */
static bool is_essential(const struct event *event)
{
    return event_is(event, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS) ||
           event_is(event, PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
}

void pmu_explain_refusal(const struct event *event, int errnum, struct error *into)
{
    bool unknown = errnum == ENOENT || errnum == ENODEV || errnum == EOPNOTSUPP || errnum == EINVAL;
    if (errnum == EACCES)
        explain_permission(event, into);
    else if (errnum == EPERM || errnum == ENOSYS)
        error_format(into,
                     "the container's seccomp policy blocks perf_event_open%s; start it with "
                     "--cap-add PERFMON (Docker) or --cap-add SYS_ADMIN (Podman)",
                     errnum == ENOSYS ? ", or the kernel lacks the call" : "");
    else if (errnum == EBUSY)
        error_format(into, "another program holds the PMU for itself; stop it");
    else if (errnum == EMFILE)
        error_format(into, "there are too many open files, one for each event and thread, and for "
                           "sampling each CPU; raise `ulimit -Hn`");
    else if (unknown && is_essential(event) && errnum != EINVAL)
        error_format(into, "this machine has no PMU; use bare metal, or a VM that exposes one");
    else if (unknown)
        error_format(into, "not supported by this %s; `cperf events` lists what is",
                     event->kind == EVENT_SOFTWARE ? "kernel" : "machine's PMU");
    else
        error_format(into, "perf_event_open failed: %s", strerror(errnum));
}
