/* Finds the PMU, and tries it on known work before trusting it. */
#include "counters/pmu/pmu.h"

#include "base/memory.h"
#include "counters/pmu/cores.h"
#include "counters/pmu/kernel.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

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

static bool is_plausible(const struct event *event, uint64_t count)
{
    if (event->attr.exclude_user)
        return true;
    for (const struct expectation *e = expectations; e < expectations + COUNT_OF(expectations); e++)
        if (event_is(event, PERF_TYPE_HARDWARE, e->config))
            return count >= e->least && (count <= e->most || !event->attr.exclude_kernel);
    return true;
}

static enum trial try_on(const struct pmu *pmu, const struct members *members, struct reading *rise)
{
    cpu_set_t own;
    bool moved = pmu->core_type && kernel_get_affinity(&own) && kernel_set_affinity(&pmu->cpus);
    enum trial trial = group_try(members, rise);
    int errnum = errno;
    if (moved)
        kernel_set_affinity(&own);
    errno = errnum;
    return trial;
}

bool pmu_fits(const struct pmu *pmu, const struct members *members)
{
    struct reading rise;
    return try_on(pmu, members, &rise) == TRIAL_COUNTED;
}

bool pmu_counts(const struct pmu *pmu, const struct event *event, uint64_t *per_trip,
                struct error *why_not)
{
    const struct members alone = {{event}, 1};
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
        struct reading rise;
        enum trial trial = try_on(pmu, &alone, &rise);
        if (trial == TRIAL_REFUSED) {
            pmu_explain_refusal(event, errno, why_not);
            return false;
        }
        if (trial == TRIAL_NOT_SCHEDULED) {
            error_format(why_not, "the PMU has no free counter; stop any other profiler, or the "
                                  "NMI watchdog with `sysctl kernel.nmi_watchdog=0`");
            continue;
        }
        *per_trip = (rise.values[0] + TRIAL_TRIPS / 2) / TRIAL_TRIPS;
        if (is_plausible(event, rise.values[0]))
            return true;
        error_format(why_not,
                     "the PMU counts falsely (%" PRIu64 " %s in a loop of %d trips), as some "
                     "hypervisors' do; use bare metal or another hypervisor",
                     rise.values[0], event->name, TRIAL_TRIPS);
    }
    return false;
}

static void check(struct pmu *pmu)
{
    static const char *const essential[] = {"instructions", "cycles"};
    pmu->usable = true;
    for (size_t i = 0; pmu->usable && i < COUNT_OF(essential); i++) {
        struct event event;
        uint64_t per_trip;
        pmu->usable = event_parse(essential[i], &event, &pmu->why_not);
        pmu_aim(pmu, &event);
        pmu->usable = pmu->usable && pmu_counts(pmu, &event, &per_trip, &pmu->why_not);
    }
}

void pmu_probe(const cpu_set_t *cpus, struct pmu *pmu)
{
    *pmu = (struct pmu){0};
    cores_choose(cpus, pmu);
    check(pmu);
}

const struct pmu *pmu_find(const cpu_set_t *cpus)
{
    static struct pmu tried[CORE_TYPES + 1];
    static size_t count;
    struct pmu wanted = {0};
    cores_choose(cpus, &wanted);
    for (size_t i = 0; i < count; i++)
        if (tried[i].core_type == wanted.core_type)
            return &tried[i];
    pmu_probe(cpus, &tried[count]);
    return &tried[count++];
}

void pmu_narrow(const struct pmu *pmu, cpu_set_t *cpus)
{
    if (pmu->usable && pmu->core_type)
        CPU_AND(cpus, cpus, &pmu->cpus);
}

void pmu_aim(const struct pmu *pmu, struct event *event)
{
    if (!pmu->core_type)
        return;
    if (event->attr.type == PERF_TYPE_HARDWARE || event->attr.type == PERF_TYPE_HW_CACHE)
        event->attr.config |= (uint64_t)pmu->type << PERF_PMU_TYPE_SHIFT;
    else if (event->attr.type == PERF_TYPE_RAW && !event->from_pfm)
        event->attr.type = pmu->type;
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
        error_format(into, "there are too many open files; raise `ulimit -n`");
    else if (unknown && is_essential(event) && errnum != EINVAL)
        error_format(into, "this machine has no PMU; use bare metal, or a VM that exposes one");
    else if (unknown)
        error_format(into, "not supported by this %s; `cperf events` lists what is",
                     event_is_hardware(event) ? "machine's PMU" : "kernel");
    else
        error_format(into, "perf_event_open failed: %s", strerror(errnum));
}
