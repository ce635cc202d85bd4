/* Chooses origins and groups. */
#include "counters/pmu/plan.h"

#include "base/memory.h"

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

static enum origin choose_hardware(struct counter *counter, const struct pmu *pmu,
                                   struct error *why_not)
{
    if (!pmu->usable) {
        *why_not = pmu->why_not;
        return stand_in(counter);
    }
    pmu_aim(pmu, &counter->event);
    return pmu_counts(pmu, &counter->event, &counter->per_trip, why_not) ? FROM_PMU : FROM_NOWHERE;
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

static bool counts_in_software(struct counter *counter, bool with_kernel, struct error *why_not)
{
    static const struct pmu any_cpu;
    counter->event.attr.exclude_kernel = counter->event.attr.exclude_hv = !with_kernel;
    return pmu_counts(&any_cpu, &counter->event, &counter->per_trip, why_not);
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
    if (counts_in_software(counter, with_kernel, why_not))
        return FROM_SOFTWARE;
    if (counter_has_usage(counter))
        return FROM_RUSAGE;
    bool partly = !event->scoped && !happens_in_kernel(counter);
    return partly && counts_in_software(counter, false, why_not) ? FROM_SOFTWARE : FROM_NOWHERE;
}

struct counter counter_choose(const struct event *event, const struct pmu *pmu)
{
    struct counter counter = {.event = *event, .group = SIZE_MAX};
    struct error why_not;
    counter.origin = event_is_hardware(event) ? choose_hardware(&counter, pmu, &why_not)
                                              : choose_software(&counter, &why_not);
    if (counter.origin == FROM_NOWHERE)
        counter.why_not = xstrdup(why_not.text);
    return counter;
}

static bool is_grouped(const struct counter *counter)
{
    return counter->origin == FROM_PMU || counter->origin == FROM_SOFTWARE;
}

bool counter_in_group(const struct counter *counter, size_t group)
{
    return is_grouped(counter) && counter->group == group;
}

bool plan_ratio(const struct plan *plan, size_t *instructions, size_t *cycles)
{
    for (*cycles = 0; *cycles < plan->count; ++*cycles)
        for (*instructions = 0; *instructions < plan->count; ++*instructions) {
            const struct counter *c = &plan->counters[*cycles], *i = &plan->counters[*instructions];
            if (is_hardware(c, PERF_COUNT_HW_CPU_CYCLES) && c->origin != FROM_NOWHERE &&
                is_hardware(i, PERF_COUNT_HW_INSTRUCTIONS) && i->origin != FROM_NOWHERE &&
                strcmp(event_scope(&c->event), event_scope(&i->event)) == 0)
                return true;
        }
    return false;
}

/*
 * The order in which counters join groups and stand in them: the ratio's pair, so that a split
 * parts it last; then other hardware events, so that one of them leads; then software.
 */
static size_t rank_counters(const struct plan *plan, size_t order[MAX_EVENTS])
{
    size_t count = 0, instructions, cycles;
    bool paired =
        plan_ratio(plan, &instructions, &cycles) && plan->counters[cycles].origin == FROM_PMU;
    if (paired) {
        order[count++] = cycles;
        order[count++] = instructions;
    }
    for (enum origin origin = FROM_PMU; origin <= FROM_SOFTWARE; origin++)
        for (size_t i = 0; i < plan->count; i++)
            if (plan->counters[i].origin == origin &&
                !(paired && (i == cycles || i == instructions)))
                order[count++] = i;
    return count;
}

void plan_members(const struct plan *plan, size_t group, struct members *members,
                  size_t at[MAX_GROUP])
{
    size_t order[MAX_EVENTS], count = rank_counters(plan, order);
    members->count = 0;
    for (size_t i = 0; i < count; i++)
        if (counter_in_group(&plan->counters[order[i]], group)) {
            at[members->count] = order[i];
            members->events[members->count++] = &plan->counters[order[i]].event;
        }
}

static bool has_room(const struct plan *plan, size_t group, const struct event *event,
                     const struct pmu *pmu)
{
    struct members members;
    size_t at[MAX_GROUP];
    plan_members(plan, group, &members, at);
    if (members.count == MAX_GROUP)
        return false;
    members.events[members.count++] = event;
    return pmu_fits(pmu, &members);
}

void plan_make(struct plan *plan, const struct event_list *events, const struct pmu *pmu)
{
    *plan = (struct plan){0};
    for (size_t i = 0; i < events->count; i++)
        *ARRAY_PUSH(plan->counters, plan->count) = counter_choose(&events->items[i], pmu);

    size_t order[MAX_EVENTS], count = rank_counters(plan, order);
    for (size_t i = 0; i < count; i++) {
        struct counter *counter = &plan->counters[order[i]];
        size_t group = 0;
        while (group < plan->groups && !has_room(plan, group, &counter->event, pmu))
            group++;
        counter->group = group;
        plan->groups += group == plan->groups;
    }
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        free(plan->counters[i].why_not);
    free(plan->counters);
    *plan = (struct plan){0};
}

void plan_forgo(struct plan *plan, enum origin origin, const char *why)
{
    for (struct counter *c = plan->counters; c < plan->counters + plan->count; c++)
        if (c->origin == origin) {
            c->origin = FROM_NOWHERE;
            c->why_not = xstrdup(why);
        }
}

bool plan_split(struct plan *plan, size_t group)
{
    struct members members;
    size_t at[MAX_GROUP];
    plan_members(plan, group, &members, at);
    if (members.count < 2)
        return false;
    for (size_t i = (members.count + 1) / 2; i < members.count; i++)
        plan->counters[at[i]].group = plan->groups;
    plan->groups++;
    return true;
}
