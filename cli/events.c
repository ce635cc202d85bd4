/* cperf events: the event names, and whether each opens here. */
#include "base/memory.h"
#include "base/regexp.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "counters/pmu/pfm.h"
#include "counters/pmu/plan.h"

#include <string.h>
#include <sys/param.h>

enum { WIDEST_NAME = 48 };

struct listing {
    struct regexp *filter;
    struct strings names, descriptions;
    int width;
    struct error *err;
    bool failed;
};

static void collect(void *context, const char *name, const char *description)
{
    struct listing *listing = context;
    bool matches = false;
    listing->failed = listing->failed ||
                      !regexp_match(listing->filter, name, strlen(name), &matches, listing->err);
    if (!matches || strings_has(&listing->names, name))
        return;
    strings_add(&listing->names, name);
    strings_adopt(&listing->descriptions, xstrndup(description, strcspn(description, "\n")));
    listing->width = MAX(listing->width, MIN((int)strlen(name), WIDEST_NAME));
}

static void print_row(struct buffer *out, int width, const char *name, const char *opens,
                      const char *source, const char *description)
{
    buffer_printf(out, "%-*s  %-5s  %-9s  %s\n", width, name, opens, source, description);
}

static bool print_event(const struct listing *listing, size_t i, struct buffer *out,
                        struct error *err)
{
    struct event event;
    if (!event_parse(listing->names.items[i], &event, err))
        return false;
    const struct pmu *pmu = pmu_find(NULL);
    if (event_is_hardware(&event) && !pmu->usable)
        console_aside("Note: no hardware event opens: %s", pmu->why_not.text);
    struct counter counter = counter_choose(&event, pmu);
    bool opens = counter.origin == FROM_PMU || counter.origin == FROM_SOFTWARE;
    print_row(out, listing->width, event.name, opens ? "yes" : "no", origin_name(counter.origin),
              listing->descriptions.items[i]);
    free(counter.why_not);
    return true;
}

static bool print_listing(const struct listing *listing, const char *pattern, struct error *err)
{
    if (listing->names.count == 0) {
        error_format(err, "no event matches \"%s\"", pattern);
        event_suggest(pattern, err);
        return false;
    }
    struct buffer out = {0};
    print_row(&out, listing->width, "EVENT", "OPENS", "SOURCE", "DESCRIPTION");
    bool ok = true;
    for (size_t i = 0; ok && i < listing->names.count; i++)
        ok = print_event(listing, i, &out, err);
    ok = ok && console_write(&out, err);
    buffer_free(&out);
    return ok;
}

/* It is compiled as typed first, so that an error quotes what the user wrote. */
static struct regexp *compile_any_case(const char *pattern, struct error *err)
{
    struct regexp *regexp = regexp_new(pattern, err);
    if (!regexp)
        return NULL;
    regexp_free(regexp);
    char *any_case = xprintf("(?i)%s", pattern);
    regexp = regexp_new(any_case, err);
    free(any_case);
    return regexp;
}

static int events_main(int argc, char **argv)
{
    struct operands operands;
    flags_parse(&events_command, (const struct flag_set[]){{0}}, argc, argv, &operands);
    if (operands.count + operands.tail_count > 1)
        return command_misused(&events_command, "expected at most one regexp");
    const char *pattern = operands.count        ? operands.items[0]
                          : operands.tail_count ? operands.tail[0]
                                                : "";
    struct error err;
    struct listing listing = {
        .filter = compile_any_case(pattern, &err), .width = sizeof "EVENT" - 1, .err = &err};
    if (!listing.filter)
        return command_misused(&events_command, "%s", err.text);
    catalog_visit(collect, &listing);
    libpfm_visit(collect, &listing);
    bool ok = !listing.failed && print_listing(&listing, pattern, &err);
    regexp_free(listing.filter);
    strings_free(&listing.names);
    strings_free(&listing.descriptions);
    return ok ? EXIT_FINE : command_failed(&events_command, &err);
}

const struct command events_command = {
    .name = "events",
    .summary = "list the event names, and whether each opens here",
    .usage = "cperf events [regexp]",
    .details =
        "The regexp selects names, in any case. SOURCE is what -counters would count the\n"
        "event with. -counters also takes raw codes such as r01c2, the modifiers :u, :k and\n"
        ":uk, and the sets default, cache, branch and none.",
    .example = "cperf events 'cache|tlb'",
    .main = events_main,
};
