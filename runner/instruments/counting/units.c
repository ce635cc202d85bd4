/* Names counts so that none claims more than was measured. */
#include "runner/instruments/counting/units.h"

#include "base/memory.h"

#include <string.h>

char *unit_new(const struct counter *counter)
{
    const struct event *event = &counter->event;
    if (counter->origin == FROM_CLOCK) /* never with :u, for it takes in the kernel */
        return xprintf("est-%s/op", event->renamed ? event->name : "cycles");
    bool exact = event_is(event, PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS);
    return xprintf("%s%s%s%s/op", counter->origin == FROM_TRACER && !exact ? "sim-" : "",
                   event->name, *event->unit ? "-" : "", event->unit);
}

void units_add(const struct counter *counter, struct strings *units)
{
    if (counter->role == ROLE_UNIT) {
        char *unit = unit_new(counter);
        strings_add_once(units, unit);
        free(unit);
    }
    for (size_t i = 0; counter->role == ROLE_TOPDOWN && i < TOPDOWN_SHARES; i++)
        strings_add_once(units, topdown_units[i]);
}

void units_note_left_out(const struct strings *units, const char *why, struct notes *notes)
{
    struct buffer list = {0};
    strings_join(units, " and ", &list);
    if (units->count > 0)
        notes_add(notes, "%s %s left out: %s", buffer_text(&list), units->count > 1 ? "are" : "is",
                  why);
    buffer_free(&list);
}

/* The units from one origin; from nowhere, only those that are left out for this reason. */
static struct strings units_from(const struct plan *plan, enum origin origin, const char *why_not)
{
    struct strings units = {0};
    for (const struct counter *c = plan->counters; c < plan->counters + plan->count; c++)
        if (c->origin == origin && (!why_not || strcmp(c->why_not, why_not) == 0))
            units_add(c, &units);
    return units;
}

static void note_stand_ins(const struct plan *plan, const struct pmu *pmu, struct notes *notes)
{
    static const struct {
        enum origin origin;
        const char *how;
    } stand_ins[] = {{FROM_TRACER, "the tracer"}, {FROM_CLOCK, "CPU time and the core clock"}};
    struct buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(stand_ins); i++) {
        struct strings units = units_from(plan, stand_ins[i].origin, NULL);
        if (units.count > 0) {
            buffer_puts(&text, text.size > 0 ? "; " : "");
            strings_join(&units, " and ", &text);
            buffer_printf(&text, " from %s", stand_ins[i].how);
        }
        strings_free(&units);
    }
    if (text.size > 0)
        notes_add(notes, "%s. Standing in: %s", pmu->why_not.text, buffer_text(&text));
    buffer_free(&text);
}

void units_note_plan(const struct plan *plan, const struct pmu *pmu, bool announce,
                     struct notes *notes)
{
    if (announce)
        note_stand_ins(plan, pmu, notes);
    for (const struct counter *c = plan->counters; c < plan->counters + plan->count; c++) {
        if (c->origin != FROM_NOWHERE)
            continue;
        /* Events with one reason give the same note, which is kept once. */
        struct strings units = units_from(plan, FROM_NOWHERE, c->why_not);
        units_note_left_out(&units, c->why_not, notes);
        strings_free(&units);
    }
}
