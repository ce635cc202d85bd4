/* Names counts so that none claims more than was measured. */
#include "runner/instruments/counting/units.h"

#include "base/memory.h"
#include "cli/console.h"

#include <string.h>

char *unit_new(const struct counter *counter, bool simulated)
{
    const struct event *event = &counter->event;
    if (counter->origin == FROM_CLOCK)
        return xstrdup("est-cycles/op"); /* never with :u, for it takes in the kernel */
    bool exact = event_is(event, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS) && !simulated;
    return xprintf("%s%s/op", counter->origin == FROM_CALLGRIND && !exact ? "sim-" : "",
                   event->name);
}

static void describe_origin(const struct tally *tally, const struct counter *counter,
                            const char *valgrind, struct buffer *out)
{
    enum origin origin = counter->origin;
    buffer_puts(out, origin_name(origin));
    if (origin == FROM_CLOCK)
        buffer_puts(out, " CPU time times the measured core clock");
    else if (origin == FROM_RUSAGE || event_is_clock(&counter->event))
        buffer_puts(out, " user+kernel");
    else
        buffer_printf(out, " %s", event_scope(&counter->event));
    if (origin == FROM_PMU && tally->core_type)
        buffer_printf(out, " %s", tally->core_type);
    if (origin == FROM_CALLGRIND && valgrind)
        buffer_printf(out, " %s", valgrind);
}

static void record_source(struct tally *tally, const char *unit, const struct counter *counter,
                          const char *valgrind)
{
    struct buffer origin = {0}, line = {0};
    char *key = xprintf("source %s", unit);
    describe_origin(tally, counter, valgrind, &origin);
    benchfmt_comment(&line, key, buffer_text(&origin));
    if (!strstr(buffer_text(&tally->sources), buffer_text(&line)))
        buffer_puts(&tally->sources, buffer_text(&line));
    free(key);
    buffer_free(&origin);
    buffer_free(&line);
}

static void report_ratio(struct tally *tally, struct result *result)
{
    size_t i, c;
    if (!plan_ratio(&tally->plan, &i, &c))
        return;
    const struct count *instructions = &tally->counts[i], *cycles = &tally->counts[c];
    if (instructions->state != COUNT_TAKEN || instructions->simulated ||
        cycles->state != COUNT_TAKEN || cycles->per_op <= 0)
        return;
    const struct counter *counter = &tally->plan.counters[c];
    if (counter->group != tally->plan.counters[i].group) {
        note("insn/cycle is left out: the PMU has no room for cycles and instructions together");
        return;
    }
    const char *unit = counter->origin == FROM_CLOCK ? "est-insn/cycle" : "insn/cycle";
    result_set(result, unit, instructions->per_op / cycles->per_op);
    record_source(tally, unit, counter, NULL);
}

void units_report(struct tally *tally, const char *valgrind, struct result *result)
{
    for (size_t i = 0; i < tally->plan.count; i++) {
        if (tally->counts[i].state != COUNT_TAKEN)
            continue;
        char *unit = unit_new(&tally->plan.counters[i], tally->counts[i].simulated);
        result_set(result, unit, tally->counts[i].per_op);
        record_source(tally, unit, &tally->plan.counters[i], valgrind);
        free(unit);
    }
    report_ratio(tally, result);
}

/* "a", "a and b", "a, b and c". */
static void append_list(struct buffer *out, const struct strings *items)
{
    for (size_t i = 0; i < items->count; i++) {
        const char *joint = i == 0 ? "" : i + 1 < items->count ? ", " : " and ";
        buffer_printf(out, "%s%s", joint, items->items[i]);
    }
}

void units_note_left_out(const struct strings *units, const char *why)
{
    struct buffer list = {0};
    append_list(&list, units);
    if (units->count > 0)
        note("%s %s left out: %s", buffer_text(&list), units->count > 1 ? "are" : "is", why);
    buffer_free(&list);
}

/* The units from one origin; from nowhere, only those that are left out for this reason. */
static struct strings units_from(const struct plan *plan, enum origin origin, const char *why_not)
{
    struct strings units = {0};
    for (const struct counter *c = plan->counters; c < plan->counters + plan->count; c++)
        if (c->origin == origin && (!why_not || strcmp(c->why_not, why_not) == 0))
            strings_adopt(&units, unit_new(c, false));
    return units;
}

static void note_stand_ins(const struct plan *plan, const struct pmu *pmu)
{
    static const struct {
        enum origin origin;
        const char *how;
    } stand_ins[] = {{FROM_CALLGRIND, "callgrind"}, {FROM_CLOCK, "CPU time and the core clock"}};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
        struct strings units = units_from(plan, stand_ins[i].origin, NULL);
        if (units.count > 0) {
            buffer_puts(&text, text.size > 0 ? "; " : "");
            append_list(&text, &units);
            buffer_printf(&text, " from %s", stand_ins[i].how);
        }
        strings_free(&units);
    }
    if (text.size > 0)
        note("%s. Standing in: %s", pmu->why_not.text, buffer_text(&text));
    buffer_free(&text);
}

void units_note_plan(const struct plan *plan, const struct pmu *pmu, bool announce)
{
    if (announce)
        note_stand_ins(plan, pmu);
    for (const struct counter *c = plan->counters; c < plan->counters + plan->count; c++) {
        if (c->origin != FROM_NOWHERE)
            continue;
        /* Events with one reason give the same note, which prints once. */
        struct strings units = units_from(plan, FROM_NOWHERE, c->why_not);
        units_note_left_out(&units, c->why_not);
        strings_free(&units);
    }
}
