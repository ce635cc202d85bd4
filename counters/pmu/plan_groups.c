/* Adds the events that top-down needs, and packs all into groups that are seen to run. */
#include "counters/pmu/plan.h"

#include "base/memory.h"

#define UNPLACED SIZE_MAX

static bool is_grouped(const struct counter *counter)
{
    return counter->origin == FROM_PMU || counter->origin == FROM_SOFTWARE;
}

bool counter_in_group(const struct counter *counter, size_t group)
{
    return is_grouped(counter) && counter->group == group;
}

static bool are_bundled(const struct counter *a, const struct counter *b)
{
    return is_grouped(a) && (a == b || (a->bundle && a->bundle == b->bundle));
}

static bool is_counted_as(const struct counter *counter, uint64_t config)
{
    return counter->origin != FROM_NOWHERE && event_is(&counter->event, PERF_TYPE_HARDWARE, config);
}

/* Of several pairs, one that shares a bundle is sure to share a group. */
bool plan_ratio(const struct plan *plan, size_t *instructions, size_t *cycles)
{
    for (int any_bundle = 0; any_bundle <= 1; any_bundle++)
        for (*cycles = 0; *cycles < plan->count; ++*cycles)
            for (*instructions = 0; *instructions < plan->count; ++*instructions) {
                const struct counter *c = &plan->counters[*cycles];
                const struct counter *i = &plan->counters[*instructions];
                if (is_counted_as(c, PERF_COUNT_HW_CPU_CYCLES) &&
                    is_counted_as(i, PERF_COUNT_HW_INSTRUCTIONS) &&
                    (any_bundle || c->bundle == i->bundle) &&
                    strcmp(event_scope(&c->event), event_scope(&i->event)) == 0)
                    return true;
            }
    return false;
}

/*
 * The order in which counters join groups and stand in them: the ratio's pair, so that a split
 * parts it last; then the cores' other events, so that one of them leads; then the rest.
 */
static size_t rank_counters(const struct plan *plan, size_t order[MAX_COUNTERS])
{
    size_t count = 0, instructions, cycles;
    bool paired =
        plan_ratio(plan, &instructions, &cycles) && plan->counters[cycles].origin == FROM_PMU;
    if (paired) {
        order[count++] = cycles;
        order[count++] = instructions;
    }
    for (enum event_kind kind = EVENT_CORE; kind <= EVENT_DEVICE; kind++)
        for (size_t i = 0; i < plan->count; i++)
            if (is_grouped(&plan->counters[i]) && plan->counters[i].event.kind == kind &&
                !(paired && (i == cycles || i == instructions)))
                order[count++] = i;
    return count;
}

/* The kernel takes top-down events only in a group that `slots` leads. */
void plan_members(const struct plan *plan, size_t group, struct members *members,
                  size_t at[MAX_GROUP])
{
    size_t order[MAX_COUNTERS], count = rank_counters(plan, order);
    *members = (struct members){0};
    for (int others = 0; others <= 1; others++)
        for (size_t i = 0; i < count && members->count < MAX_GROUP; i++) {
            const struct counter *counter = &plan->counters[order[i]];
            if (counter->group == group && event_is_slots(&counter->event) != others) {
                at[members->count] = order[i];
                members->events[members->count++] = &counter->event;
            }
        }
}

/* Moves a counter with the rest of its bundle, and returns the size of that group. */
static size_t move_to(struct plan *plan, const struct counter *counter, size_t group)
{
    size_t size = 0;
    for (struct counter *c = plan->counters; c < plan->counters + plan->count; c++) {
        if (are_bundled(c, counter))
            c->group = group;
        size += counter_in_group(c, group);
    }
    return size;
}

static bool joins(struct plan *plan, const struct counter *counter, size_t group,
                  const struct pmu *pmu)
{
    struct members members;
    size_t at[MAX_GROUP], size = move_to(plan, counter, group);
    plan_members(plan, group, &members, at);
    return size == 1 || (size <= MAX_GROUP && pmu_counts(pmu, &members, NULL, IGNORE_ERROR));
}

static void leave_out(struct counter *counter, const char *why)
{
    if (counter->origin == FROM_NOWHERE)
        return;
    counter->origin = FROM_NOWHERE;
    counter->why_not = xstrdup(why);
}

static void place(struct plan *plan, const struct counter *counter, const struct pmu *pmu)
{
    for (size_t group = 0; group <= plan->groups; group++)
        if (joins(plan, counter, group, pmu)) {
            plan->groups += group == plan->groups;
            return;
        }
    for (struct counter *c = plan->counters; c < plan->counters + plan->count; c++) {
        if (are_bundled(c, counter))
            leave_out(c, "these events must be counted as one group, and the PMU has no room for "
                         "it; stop any other profiler, or the NMI watchdog with `sysctl "
                         "kernel.nmi_watchdog=0`, or make a {group} smaller");
    }
}

static struct counter *add(struct plan *plan, struct counter counter, enum counter_role role,
                           unsigned bundle)
{
    counter.role = role;
    counter.bundle = bundle;
    *ARRAY_PUSH(plan->counters, plan->count) = counter;
    return &plan->counters[plan->count - 1];
}

static void refuse_topdown(struct plan *plan, const struct pmu *pmu)
{
    const char *why = "cperf knows the top-down events only of Intel's CPUs from Skylake on and of "
                      "AMD's Zen 4 and Zen 5";
    if (!pmu->usable)
        why = pmu->why_not.text;
    else if (pmu->cpu.is_guest && pmu->cpu.vendor == VENDOR_INTEL)
        why = "this hypervisor's PMU has no top-down events that cperf knows; use bare metal";
    add(plan, (struct counter){.why_not = xstrdup(why)}, ROLE_TOPDOWN, 0);
}

static void add_topdown(struct plan *plan, const struct pmu *pmu, unsigned bundle)
{
    const struct topdown_method *method = plan->topdown =
        pmu->usable ? topdown_find(pmu->cpu, pmu->core_type ? pmu->core_type : "cpu") : NULL;
    if (!method)
        refuse_topdown(plan, pmu);
    for (size_t i = 0; method && i < TOPDOWN_EVENTS && method->events[i]; i++) {
        struct event event;
        struct error why_not;
        struct counter *counter = add(plan,
                                      event_parse(method->events[i], &event, &why_not)
                                          ? counter_choose(&event, pmu)
                                          : (struct counter){.why_not = xstrdup(why_not.text)},
                                      ROLE_TOPDOWN, i < method->together ? bundle : 0);
        if (i == method->retired && counter->per_trip == 0)
            leave_out(counter, "the PMU's top-down events count nothing on a known loop, as under "
                               "some hypervisors; use bare metal");
    }
}

/* The shares need all of their events. */
static void settle_topdown(struct plan *plan)
{
    const char *why_not = NULL;
    for (struct counter *c = plan->counters; c < plan->counters + plan->count; c++) {
        if (c->role == ROLE_TOPDOWN && !why_not)
            why_not = c->why_not;
    }
    for (struct counter *c = plan->counters; c < plan->counters + plan->count; c++) {
        if (c->role == ROLE_TOPDOWN && why_not)
            leave_out(c, why_not);
    }
}

static bool has_slots(const struct plan *plan, unsigned bundle)
{
    for (struct counter *c = plan->counters; c < plan->counters + plan->count; c++) {
        if (is_grouped(c) && c->bundle == bundle && event_is_slots(&c->event))
            return true;
    }
    return false;
}

/* As perf does: top-down events outside braces are one group, and each such group gets `slots`. */
static void add_slots(struct plan *plan, const struct pmu *pmu, unsigned spare_bundle)
{
    for (struct counter *c = plan->counters; c < plan->counters + plan->count; c++) {
        if (!c->bundle && (event_is_slots(&c->event) || event_needs_slots(&c->event)))
            c->bundle = spare_bundle;
    }
    for (size_t i = 0; i < plan->count; i++) {
        const struct counter *c = &plan->counters[i];
        if (is_grouped(c) && event_needs_slots(&c->event) && !has_slots(plan, c->bundle)) {
            struct event slots = event_slots_for(&c->event);
            add(plan, counter_choose(&slots, pmu), ROLE_HELPER, c->bundle);
        }
    }
}

static void place_all(struct plan *plan, const struct pmu *pmu)
{
    size_t order[MAX_COUNTERS], count = rank_counters(plan, order);
    for (size_t i = 0; i < count; i++) {
        if (counter_in_group(&plan->counters[order[i]], UNPLACED))
            place(plan, &plan->counters[order[i]], pmu);
        settle_topdown(plan);
    }
}

void plan_make(struct plan *plan, const struct event_list *events, const struct pmu *pmu)
{
    *plan = (struct plan){0};
    for (const struct listed_event *e = events->items; e < events->items + events->count; e++)
        add(plan, counter_choose(&e->event, pmu), e->repeated ? ROLE_HELPER : ROLE_UNIT, e->braces);
    if (events->topdown)
        add_topdown(plan, pmu, events->braces + 1);
    settle_topdown(plan);
    add_slots(plan, pmu, events->braces + 2);

    if (plan->count > 0)
        place_all(plan, pmu);
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; i < plan->count; i++)
        free(plan->counters[i].why_not);
    free(plan->counters);
    *plan = (struct plan){0};
}

bool plan_has_topdown(const struct pmu *pmu)
{
    struct plan plan;
    plan_make(&plan, &(struct event_list){.topdown = true}, pmu);
    bool counted = plan.count > 0 && plan.counters[0].origin == FROM_PMU;
    plan_free(&plan);
    return counted;
}

bool plan_split(struct plan *plan, size_t group)
{
    struct members members;
    size_t at[MAX_GROUP], count = 0;
    const struct counter *firsts[MAX_GROUP]; /* of each bundle, or counter outside any */
    plan_members(plan, group, &members, at);
    for (size_t i = 0; i < members.count; i++) {
        size_t known = 0;
        while (known < count && !are_bundled(firsts[known], &plan->counters[at[i]]))
            known++;
        if (known == count)
            firsts[count++] = &plan->counters[at[i]];
    }
    if (count < 2)
        return false;
    for (size_t i = (count + 1) / 2; i < count; i++)
        move_to(plan, firsts[i], plan->groups);
    plan->groups++;
    return true;
}
