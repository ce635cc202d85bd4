/* `cperf events`. */
#include "runner/probe/events.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "report/capabilities.h"

static int events_main(int argc, char **argv)
{
    struct operands operands;
    flags_parse(&events_command, (const struct flag_set[]){{0}}, argc, argv, &operands);
    if (operands.count > 1)
        return command_misused(&events_command, "expected at most one regexp");
    const char *pattern = operands.count ? operands.items[0] : "";
    struct error err;
    struct regexp *filter = event_filter_new(pattern, &err);
    if (!filter)
        return command_misused(&events_command, "%s", err.text);
    struct event_catalog catalog = {0};
    struct buffer out = {0};
    bool ok = event_catalog_probe(filter, pattern, &catalog, &err);
    if (ok)
        event_catalog_text(&catalog, &out);
    console_notes(&catalog.notes);
    event_catalog_free(&catalog);
    regexp_free(filter);
    return ok ? command_print(&events_command, &out, EXIT_FINE)
              : command_failed(&events_command, &err);
}

const struct command events_command = {
    .name = "events",
    .summary = "list the event names, and whether each opens here",
    .usage = "cperf events [regexp]",
    .details = "The regexp selects names, in any case. SOURCE is what -counters would count the\n"
               "event with. -counters also takes raw codes such as r01c2, PMU/term=value,.../,\n"
               "groups such as {cycles,instructions}, the modifiers :u, :k and :uk, and the sets\n"
               "default, cache, branch, topdown and none.",
    .example = "cperf events 'cache|tlb'",
    .main = events_main,
};
