/* Tries each event, and chooses its origin. */
#include "counters/pmu/plan.h"

#include "base/memory.h"
#include "counters/pmu/sysfs.h"

#include <string.h>

const char *origin_name(enum origin origin)
{
    static const char *const names[] = {
        [FROM_NOWHERE] = "none",  [FROM_PMU] = "pmu",       [FROM_SOFTWARE] = "software",
        [FROM_RUSAGE] = "rusage", [FROM_TRACER] = "tracer", [FROM_CLOCK] = "clock",
    };
    return names[origin];
}

static bool is_hardware(const struct counter *counter, uint64_t config)
{
    return event_is(&counter->event, PERF_TYPE_HARDWARE, config);
}

static bool is_software(const struct counter *counter, uint64_t config)
{
    return event_is(&counter->event, PERF_TYPE_SOFTWARE, config);
}

static enum origin stand_in(const struct counter *counter)
{
    if (!counter->event.attr.exclude_kernel)
        return FROM_NOWHERE;
    if (is_hardware(counter, PERF_COUNT_HW_CPU_CYCLES))
        return FROM_CLOCK;
    bool modelled = is_hardware(counter, PERF_COUNT_HW_INSTRUCTIONS) ||
                    is_hardware(counter, PERF_COUNT_HW_BRANCH_MISSES) ||
                    is_hardware(counter, PERF_COUNT_HW_CACHE_MISSES);
    return modelled ? FROM_TRACER : FROM_NOWHERE;
}

static bool counts_alone(struct counter *counter, const struct pmu *pmu, struct error *why_not)
{
    struct event slots = event_slots_for(&counter->event);
    struct members members = {0};
    uint64_t per_trip[2];
    if (event_needs_slots(&counter->event))
        members.events[members.count++] = &slots;
    members.events[members.count++] = &counter->event;
    if (!pmu_counts(pmu, &members, per_trip, why_not))
        return false;
    counter->per_trip = per_trip[members.count - 1];
    return true;
}

static enum origin choose_hardware(struct counter *counter, const struct pmu *pmu,
                                   struct error *why_not)
{
    if (!pmu->usable) {
        *why_not = pmu->why_not;
        return stand_in(counter);
    }
    if (pmu_aim(pmu, &counter->event, why_not) && counts_alone(counter, pmu, why_not))
        return FROM_PMU;
    if (pmu->cpu.is_guest && event_needs_slots(&counter->event))
        error_format(why_not, "this hypervisor does not pass on Intel's top-down counters; use "
                              "bare metal");
    return FROM_NOWHERE;
}

bool counter_has_usage(const struct counter *counter)
{
    return !counter->event.scoped && (is_software(counter, PERF_COUNT_SW_TASK_CLOCK) ||
                                      is_software(counter, PERF_COUNT_SW_PAGE_FAULTS) ||
                                      is_software(counter, PERF_COUNT_SW_CONTEXT_SWITCHES));
}

/* These would open for user space alone, and then count 0. */
static bool happens_in_kernel(const struct counter *counter)
{
    return counter->event.attr.type == PERF_TYPE_TRACEPOINT ||
           is_software(counter, PERF_COUNT_SW_CONTEXT_SWITCHES) ||
           is_software(counter, PERF_COUNT_SW_CPU_MIGRATIONS) ||
           is_software(counter, PERF_COUNT_SW_CGROUP_SWITCHES);
}

static bool counts_on_any_cpu(struct counter *counter, bool with_kernel, struct error *why_not)
{
    static const struct pmu any_cpu;
    counter->event.attr.exclude_kernel = counter->event.attr.exclude_hv = !with_kernel;
    return counts_alone(counter, &any_cpu, why_not);
}

/* Without a modifier a software event takes in the kernel, where many faults happen. */
static enum origin choose_software(struct counter *counter, struct error *why_not)
{
    const struct event *event = &counter->event;
    bool is_clock = event_is_clock(event);
    if (event->scoped && is_clock) {
        error_format(why_not,
                     "a clock does not tell user space from the kernel; drop the modifier");
        return FROM_NOWHERE;
    }
    bool with_kernel = event->scoped ? !event->attr.exclude_kernel : !is_clock;
    if (!with_kernel && happens_in_kernel(counter)) {
        error_format(why_not, "this happens only in the kernel; drop the :u");
        return FROM_NOWHERE;
    }
    if (counts_on_any_cpu(counter, with_kernel, why_not))
        return FROM_SOFTWARE;
    if (counter_has_usage(counter))
        return FROM_RUSAGE;
    bool partly = !event->scoped && !happens_in_kernel(counter);
    return partly && counts_on_any_cpu(counter, false, why_not) ? FROM_SOFTWARE : FROM_NOWHERE;
}

/* Most devices, such as msr, refuse every exclusion. */
static enum origin choose_device(struct counter *counter, struct error *why_not)
{
    const struct event *event = &counter->event;
    if (sysfs_is_uncore(event->pmu)) {
        error_format(why_not,
                     "%s counts for the whole machine, and cperf counts for a process; "
                     "use `perf stat -a`",
                     event->pmu);
        return FROM_NOWHERE;
    }
    if (counts_on_any_cpu(counter, !event->scoped || !event->attr.exclude_kernel, why_not) ||
        (!event->scoped && counts_on_any_cpu(counter, false, IGNORE_ERROR)))
        return FROM_PMU;
    counter->event.attr.exclude_user = 0;
    if (event->scoped && counts_on_any_cpu(counter, true, IGNORE_ERROR))
        error_format(why_not, "%s does not tell user space from the kernel; drop the modifier",
                     event->pmu);
    return FROM_NOWHERE;
}

struct counter counter_choose(const struct event *event, const struct pmu *pmu)
{
    struct counter counter = {.event = *event, .group = SIZE_MAX};
    struct error why_not;
    counter.origin = event->kind == EVENT_CORE     ? choose_hardware(&counter, pmu, &why_not)
                     : event->kind == EVENT_DEVICE ? choose_device(&counter, &why_not)
                                                   : choose_software(&counter, &why_not);
    if (counter.origin == FROM_NOWHERE)
        counter.why_not = xstrdup(why_not.text);
    return counter;
}

void plan_forgo(struct plan *plan, enum origin origin, const char *why)
{
    for (struct counter *c = plan->counters; c < plan->counters + plan->count; c++)
        if (c->origin == origin) {
            c->origin = FROM_NOWHERE;
            c->why_not = xstrdup(why);
        }
}
