/* Gathers a line's counts, and sets their units. */
#include "runner/instruments/counting/tally.h"

#include "base/memory.h"
#include "runner/instruments/counting/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool tally_init(struct tally *tally, const struct counter_options *options, struct error *err)
{
    tally->asked = options->events || options->source != SOURCE_AUTO;
    tally->source = options->source;
    return event_list_parse(options->events ? options->events : "default", &tally->events, err) ||
           error_wrap(err, "-counters");
}

void tally_free(struct tally *tally)
{
    event_list_free(&tally->events);
    plan_free(&tally->plan);
    notes_free(&tally->plan_notes);
    notes_free(&tally->notes);
}

const struct pmu *tally_find_pmu(const struct tally *tally, const cpu_set_t *cpus, bool all_types)
{
    static const struct pmu shunned = {.why_not = {"-counter-source model keeps off the PMU"}};
    if (tally->source == SOURCE_MODEL || !event_list_has_hardware(&tally->events))
        return &shunned;
    return all_types ? pmu_find_all(cpus) : pmu_find(cpus);
}

bool tally_plan(struct tally *tally, const struct pmu *pmu, struct error *err)
{
    plan_free(&tally->plan);
    notes_free(&tally->plan_notes);
    tally->pmu = pmu;
    if (!pmu->usable && tally->source == SOURCE_PMU && event_list_has_hardware(&tally->events))
        return error_set(err, "-counter-source pmu: %s", pmu->why_not.text);
    if (!pmu->usable && !tally->asked) {
        notes_add(&tally->plan_notes, "no counters: %s. `-counters default` gives stand-ins",
                  pmu->why_not.text);
        return true;
    }
    plan_make(&tally->plan, &tally->events, pmu);
    if (tally->without_tracer)
        plan_forgo(&tally->plan, FROM_TRACER, tally->without_tracer);
    for (enum origin origin = FROM_PMU; tally->only_tracer && origin <= FROM_CLOCK; origin++)
        if (origin != FROM_TRACER)
            plan_forgo(&tally->plan, origin, tally->only_tracer);
    units_note_plan(&tally->plan, pmu, tally->source != SOURCE_MODEL, &tally->plan_notes);
    tally_restart(tally);
    return true;
}

void tally_restart(struct tally *tally)
{
    tally->misses = 0;
    notes_free(&tally->notes);
    for (size_t i = 0; i < tally->plan.count; i++) {
        bool has_origin = tally->plan.counters[i].origin != FROM_NOWHERE;
        tally->counts[i] = (struct count){.state = has_origin ? COUNT_PENDING : COUNT_LEFT_OUT};
    }
}

static bool is_pending(const struct tally *tally, size_t at, enum origin origin)
{
    return tally->counts[at].state == COUNT_PENDING && tally->plan.counters[at].origin == origin;
}

bool tally_awaits(const struct tally *tally, enum origin origin)
{
    for (size_t i = 0; i < tally->plan.count; i++)
        if (is_pending(tally, i, origin))
            return true;
    return false;
}

size_t tally_next_group(const struct tally *tally)
{
    size_t first = NO_GROUP;
    for (size_t i = 0; i < tally->plan.count; i++)
        if ((is_pending(tally, i, FROM_PMU) || is_pending(tally, i, FROM_SOFTWARE)) &&
            tally->plan.counters[i].group < first)
            first = tally->plan.counters[i].group;
    return first;
}

bool tally_wants_run(const struct tally *tally)
{
    return tally_next_group(tally) != NO_GROUP || tally_awaits(tally, FROM_RUSAGE) ||
           tally_awaits(tally, FROM_CLOCK);
}

static uint64_t config_of(const struct tally *tally, size_t at)
{
    return tally->plan.counters[at].event.attr.config;
}

bool tally_awaits_traced(const struct tally *tally, uint64_t config)
{
    for (size_t i = 0; i < tally->plan.count; i++)
        if (is_pending(tally, i, FROM_TRACER) && config_of(tally, i) == config)
            return true;
    return false;
}

static void take(struct tally *tally, size_t at, double per_op)
{
    const struct counter *counter = &tally->plan.counters[at];
    tally->counts[at] =
        (struct count){.state = COUNT_TAKEN, .per_op = per_op * counter->event.scale};
    /* Nothing runs in no time. */
    bool is_time = counter->origin == FROM_CLOCK || event_is_clock(&counter->event);
    if (is_time ? per_op > 0 : !isnan(per_op))
        return;
    tally->counts[at].state = COUNT_LEFT_OUT;
    char *unit = unit_new(counter);
    notes_add(&tally->notes, "%s%s is left out: %s", tally->unit_prefix ? tally->unit_prefix : "",
              unit,
              is_time ? "the CPU time was too short to measure; measure more work"
                      : "it needs perf events that see the kernel (root, or "
                        "kernel.perf_event_paranoid=1)");
    free(unit);
}

void tally_take_group(struct tally *tally, size_t group, const struct amounts *per_op)
{
    struct members members;
    size_t at[MAX_GROUP];
    plan_members(&tally->plan, group, &members, at);
    for (size_t i = 0; i < members.count; i++)
        take(tally, at[i], per_op->of[AMOUNT_MEMBERS + i]);
    tally->misses = 0;
}

void tally_take_usage(struct tally *tally, const struct amounts *per_op, double clock_ghz)
{
    static const enum amount usage_of[] = {
        [PERF_COUNT_SW_TASK_CLOCK] = AMOUNT_CPU_NS,
        [PERF_COUNT_SW_PAGE_FAULTS] = AMOUNT_PAGE_FAULTS,
        [PERF_COUNT_SW_CONTEXT_SWITCHES] = AMOUNT_CONTEXT_SWITCHES,
    };
    for (size_t i = 0; i < tally->plan.count; i++)
        if (is_pending(tally, i, FROM_RUSAGE))
            take(tally, i, per_op->of[usage_of[config_of(tally, i)]]);
        else if (is_pending(tally, i, FROM_CLOCK))
            take(tally, i, per_op->of[AMOUNT_CPU_NS] * clock_ghz);
}

void tally_take_traced(struct tally *tally, const struct trace_result *per_op)
{
    const double traced[] = {
        [PERF_COUNT_HW_INSTRUCTIONS] = per_op->instructions,
        [PERF_COUNT_HW_BRANCH_MISSES] = per_op->branch_misses,
        [PERF_COUNT_HW_CACHE_MISSES] = per_op->cache_misses,
    };
    for (size_t i = 0; i < tally->plan.count; i++)
        if (is_pending(tally, i, FROM_TRACER))
            take(tally, i, traced[config_of(tally, i)]);
}

typedef bool counter_test(const struct counter *counter, size_t group);

static void drop(struct tally *tally, counter_test *test, size_t group, const char *why)
{
    struct strings units = {0};
    for (size_t i = 0; i < tally->plan.count; i++)
        if (tally->counts[i].state == COUNT_PENDING && test(&tally->plan.counters[i], group)) {
            tally->counts[i].state = COUNT_LEFT_OUT;
            units_add(&tally->plan.counters[i], &units);
        }
    units_note_left_out(&units, why, &tally->notes);
    strings_free(&units);
}

void tally_miss_group(struct tally *tally, size_t group)
{
    if (++tally->misses < 2)
        return;
    tally->misses = 0;
    if (!plan_split(&tally->plan, group))
        drop(tally, counter_in_group, group,
             "the PMU did not count for a whole pass, and cperf does not scale counts up; stop any "
             "other profiler, and keep the work on one core type");
}

static void give_up_group(struct tally *tally, size_t group, const char *why)
{
    for (struct counter *c = tally->plan.counters; c < tally->plan.counters + tally->plan.count;
         c++)
        if (counter_in_group(c, group) && counter_has_usage(c))
            c->origin = FROM_RUSAGE;
    drop(tally, counter_in_group, group, why);
}

void tally_refuse_group(struct tally *tally, size_t group, int errnum)
{
    struct members members;
    size_t at[MAX_GROUP];
    plan_members(&tally->plan, group, &members, at);
    struct error why;
    pmu_explain_refusal(members.events[0], errnum, &why);
    give_up_group(tally, group, why.text);
}

void tally_forgo_groups(struct tally *tally, const char *why)
{
    for (size_t group = 0; group < tally->plan.groups; group++)
        give_up_group(tally, group, why);
}

static bool is_traced(const struct counter *counter, size_t group)
{
    (void)group;
    return counter->origin == FROM_TRACER;
}

void tally_drop_traced(struct tally *tally, const char *why)
{
    drop(tally, is_traced, NO_GROUP, why);
}

static void describe_origin(const struct tally *tally, const struct counter *counter,
                            struct buffer *out)
{
    enum origin origin = counter->origin;
    if (origin == FROM_TRACER) {
        buffer_puts(out, trace_source(tally->source));
        return;
    }
    buffer_puts(out, origin_name(origin));
    if (origin == FROM_CLOCK)
        buffer_puts(out, " CPU time times the measured core clock");
    else if (origin == FROM_RUSAGE || event_is_clock(&counter->event))
        buffer_puts(out, " user+kernel");
    else
        buffer_printf(out, " %s", event_scope(&counter->event));
    if (counter->event.kind == EVENT_DEVICE)
        buffer_printf(out, " %s", counter->event.pmu);
    else if (origin == FROM_PMU)
        for (const struct pmu *pmu = tally->pmu; pmu && pmu->core_type; pmu = pmu->next)
            buffer_printf(out, "%c%s", pmu == tally->pmu ? ' ' : '+', pmu->core_type);
}

static const char *share_better(const char *unit)
{
    return unit == topdown_units[RETIRING] ? "higher" : "lower";
}

static void set_unit(const struct tally *tally, const char *name, double value,
                     const struct counter *counter, struct result *result)
{
    struct buffer source = {0};
    char *unit = xprintf("%s%s", tally->unit_prefix ? tally->unit_prefix : "", name);
    describe_origin(tally, counter, &source);
    result_set(result, unit, value);
    result_describe(result, unit, source.data,
                    counter->role == ROLE_TOPDOWN ? share_better(name) : NULL);
    buffer_free(&source);
    free(unit);
}

static void report_ratio(const struct tally *tally, struct result *result)
{
    size_t i, c;
    if (!plan_ratio(&tally->plan, &i, &c))
        return;
    const struct count *instructions = &tally->counts[i], *cycles = &tally->counts[c];
    if (instructions->state != COUNT_TAKEN || cycles->state != COUNT_TAKEN || cycles->per_op <= 0)
        return;
    const struct counter *counter = &tally->plan.counters[c];
    if (counter->group != tally->plan.counters[i].group) {
        notes_add(
            &result->notes,
            "insn/cycle is left out: the PMU has no room for cycles and instructions together");
        return;
    }
    const char *unit = counter->origin == FROM_CLOCK ? "est-insn/cycle" : "insn/cycle";
    set_unit(tally, unit, instructions->per_op / cycles->per_op, counter, result);
}

static void report_topdown(const struct tally *tally, struct result *result)
{
    enum { WHOLE_ENOUGH = 95 };
    const struct counter *first = NULL;
    double counts[TOPDOWN_EVENTS] = {0}, percent[TOPDOWN_SHARES], sum = 0;
    for (size_t i = 0, n = 0; i < tally->plan.count; i++) {
        if (tally->plan.counters[i].role != ROLE_TOPDOWN)
            continue;
        if (tally->counts[i].state != COUNT_TAKEN)
            return;
        first = first ? first : &tally->plan.counters[i];
        counts[n++] = tally->counts[i].per_op;
    }
    if (!first)
        return;
    if (!topdown_shares(tally->plan.topdown, counts, percent)) {
        notes_add(&result->notes, "the top-down shares are left out: no slot was counted beyond "
                                  "the harness's own; measure more work");
        return;
    }
    for (size_t i = 0; i < TOPDOWN_SHARES; i++) {
        set_unit(tally, topdown_units[i], percent[i], first, result);
        sum += percent[i];
    }
    if (sum < WHOLE_ENOUGH)
        notes_add(&result->notes, "the top-down shares do not add up to 100: the other slots went "
                                  "to the core's other thread; keep that idle, or turn SMT off");
}

void tally_report(const struct tally *tally, struct result *result)
{
    notes_extend(&result->notes, &tally->notes);
    for (size_t i = 0; i < tally->plan.count; i++) {
        if (tally->counts[i].state != COUNT_TAKEN || tally->plan.counters[i].role != ROLE_UNIT)
            continue;
        char *unit = unit_new(&tally->plan.counters[i]);
        double other;
        if (tally->plan.counters[i].event.renamed && result_get(result, unit, &other))
            notes_add(&result->notes,
                      "the event with name=%s is left out: the result has a %s already; choose "
                      "another name",
                      tally->plan.counters[i].event.name, unit);
        else
            set_unit(tally, unit, tally->counts[i].per_op, &tally->plan.counters[i], result);
        free(unit);
    }
    report_ratio(tally, result);
    report_topdown(tally, result);
}
