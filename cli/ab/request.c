/* The flags of a paired comparison. */
#include "cli/ab/request.h"

#include "base/clock.h"
#include "base/memory.h"
#include "cli/outputs.h"
#include "cli/run_flags.h"
#include "cli/values.h"
#include "counters/pmu/event.h"

#include <string.h>

static bool flag_percentage(const char *text, void *field, struct error *err)
{
    char *end;
    *(double *)field = strtod(text, &end) / 100;
    return (strcmp(end, "%") == 0 && *(double *)field > 0) ||
           error_set(err, "expected a percentage above 0, such as 0.2%%");
}

static bool flag_alpha(const char *text, void *field, struct error *err)
{
    return (flag_number(text, field, err) && *(double *)field > 0 && *(double *)field < 1) ||
           error_set(err, "expected a number between 0 and 1, such as 0.05");
}

#define AB(field) offsetof(struct ab_request, field)

static const struct flag ab_flags[] = {
    {"count", "N", flag_positive, AB(run.count), "fresh pairs of processes (default 10)"},
    {"benchtime", "100ms|100x", flag_benchtime, AB(run.benchtime),
     "each side's time or iterations in a pair (default 100ms)"},
    {"precision", "0.2%", flag_percentage, AB(precision),
     "add pairs until the interval of the time's change reaches no further to either side"},
    {"max-time", "DURATION", flag_duration, AB(max_time_ns),
     "the most that -precision spends on one benchmark (default 1m)"},
    {"alpha", "P", flag_alpha, AB(alpha),
     "the chance of a false alarm; intervals have confidence 1-P (default 0.01)"},
    {"format", "FORMAT", format_parse, AB(format), "text (default), json or markdown"},
    {"save", "DIR", flag_output_folder, AB(save), "write old.txt and new.txt there, for benchstat"},
    {"fail-above", "LIMITS", gate_parse, AB(gate), GATE_FLAG_HELP},
    {0},
};

void ab_request_count(struct ab_request *request, const char *events)
{
    const char *before = request->run.counters.events;
    if (before && strcmp(before, "none") == 0)
        return;
    char *all = before ? xprintf("%s,%s", before, events) : xstrdup(events);
    free(request->events);
    request->run.counters.events = request->events = all;
}

/* A unit that no event has, such as ns/op or a benchmark's own, asks for nothing. */
static void count_for_unit(struct ab_request *request, const char *unit)
{
    if (unit_stood_in_for(unit))
        unit = unit_stood_in_for(unit);
    const char *per = strrchr(unit, '/');
    char *name = xstrndup(unit, per && strcmp(per, "/op") == 0 ? (size_t)(per - unit) : 0);
    struct event event;
    struct error ignored;
    if (strcmp(unit, "insn/cycle") == 0)
        ab_request_count(request, "cycles,instructions");
    else if (*name && event_parse(name, &event, &ignored))
        ab_request_count(request, name);
    free(name);
}

void ab_request_parse(struct ab_request *request, const struct command *command,
                      struct flag_set more, int argc, char **argv)
{
    *request = (struct ab_request){.run = run_options_default(),
                                   .format = &format_text,
                                   .alpha = 0.01,
                                   .max_time_ns = 60 * SECOND};
    request->run.count = 10;
    request->run.benchtime.ns = 100 * MILLISECOND;
    const struct flag_set sets[] = {
        more,
        {side_flags, &request->sides},
        {ab_flags, request},
        {runner_flags, &request->run},
        {counter_flags, &request->run.counters},
        {0},
    };
    flags_parse(command, more.flags ? sets : sets + 1, argc, argv, &request->operands);
    for (size_t i = 0; i < request->gate.count; i++)
        count_for_unit(request, request->gate.limits[i].unit);
}

void ab_request_free(struct ab_request *request)
{
    side_options_free(&request->sides);
    gate_free(&request->gate);
    free(request->events);
}
