/* Parses event names, their modifiers, and lists of them. */
#include "counters/pmu/event.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/suggest.h"
#include "counters/pmu/pfm.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

struct scope {
    bool user, kernel;
};

/* Cuts :u, :k and :uk off the end of the name. */
static struct scope cut_modifiers(char *name)
{
    struct scope scope = {0};
    for (char *colon; (colon = strrchr(name, ':')) && colon[1];) {
        if (colon[1 + strspn(colon + 1, "uk")])
            break;
        scope.user |= strchr(colon, 'u') != NULL;
        scope.kernel |= strchr(colon, 'k') != NULL;
        *colon = '\0';
    }
    return scope;
}

struct near_names {
    struct suggestions misspelt, cut_short;
};

/* Whether it is the name with one stretch left out: a umask, say, or the "load-" of a cache event.
 */
static bool is_cut_from(const char *typed, const char *name)
{
    size_t length = strlen(typed), full = strlen(name), head = 0;
    if (length < 4 || full <= length)
        return false;
    while (head < length && strncasecmp(typed + head, name + head, 1) == 0)
        head++;
    return strcasecmp(typed + head, name + full - (length - head)) == 0;
}

static void offer(void *context, const char *name, const char *description)
{
    (void)description;
    struct near_names *near = context;
    suggestions_offer(&near->misspelt, name);
    struct suggestions *cut = &near->cut_short;
    if (cut->count < SUGGESTIONS && is_cut_from(cut->typed, name))
        snprintf(cut->best[cut->count++].name, sizeof cut->best->name, "%s", name);
}

void event_suggest(const char *typed, struct error *err)
{
    struct near_names near = {{.typed = typed}, {.typed = typed}};
    catalog_visit(offer, &near);
    for (const struct event_set *set = event_sets; set->name; set++)
        offer(&near, set->name, NULL);
    offer(&near, "none", NULL);
    libpfm_visit(offer, &near);
    bool one_slip = near.misspelt.count > 0 && near.misspelt.best[0].distance <= 1;
    const struct suggestions *best =
        one_slip || near.cut_short.count == 0 ? &near.misspelt : &near.cut_short;
    suggestions_append(best, err);
    if (best->count == 0)
        error_format(err, "%s; `cperf events` lists the names", err->text);
}

/* `bare` is the name without its modifiers, and the error holds what libpfm4 made of it. */
static bool refuse(const char *name, const char *bare, struct error *err)
{
    struct perf_event_attr unused;
    char *stem = xstrndup(bare, strcspn(bare, ":"));
    bool generic = catalog_encode(stem, &unused);
    free(stem);
    if (generic)
        return error_set(err, "bad modifier in event \"%s\": use :u, :k or :uk", name);
    error_prepend(err, "cannot use event \"%s\"", name);
    event_suggest(bare, err);
    return false;
}

/* A name becomes a unit, and libpfm4 would take a comma for the end of the name. */
static bool is_one_word(const char *name)
{
    for (const char *c = name; *c; c++)
        if (!isgraph((unsigned char)*c) || *c == ',')
            return false;
    return *name;
}

bool event_parse(const char *name, struct event *event, struct error *err)
{
    if (strlen(name) > MAX_EVENT_NAME)
        return error_set(err, "event \"%.32s...\" is longer than %d bytes", name, MAX_EVENT_NAME);
    if (!is_one_word(name))
        return error_set(err, "event \"%s\" is not one word of ASCII", name);
    *event = (struct event){.attr = {.size = sizeof event->attr, .exclude_kernel = 1}};
    char bare[sizeof event->name];
    snprintf(event->name, sizeof event->name, "%s", name);
    snprintf(bare, sizeof bare, "%s", name);

    struct scope scope = cut_modifiers(bare);
    event->from_pfm = !catalog_encode(bare, &event->attr);
    if (event->from_pfm && !libpfm_encode(bare, &event->attr, err))
        return refuse(name, bare, err);
    if (scope.user || scope.kernel) {
        event->attr.exclude_user = !scope.user;
        event->attr.exclude_kernel = !scope.kernel;
    }
    event->attr.exclude_hv = event->attr.exclude_user || event->attr.exclude_kernel;
    event->scoped = scope.user || scope.kernel || !event->attr.exclude_kernel;
    return true;
}

bool event_is_hardware(const struct event *event)
{
    return event->attr.type != PERF_TYPE_SOFTWARE && event->attr.type != PERF_TYPE_TRACEPOINT;
}

bool event_is(const struct event *event, uint32_t type, uint64_t config)
{
    return event->attr.type == type && (event->attr.config & PERF_HW_EVENT_MASK) == config;
}

bool event_is_clock(const struct event *event)
{
    return event_is(event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK) ||
           event_is(event, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
}

const char *event_scope(const struct event *event)
{
    if (event->attr.exclude_kernel)
        return "user";
    return event->attr.exclude_user ? "kernel" : "user+kernel";
}

static bool add_name(const char *name, struct event_list *list, struct error *err)
{
    if (strcmp(name, "none") == 0)
        return error_set(err, "\"none\" cannot stand beside other events");
    for (const struct event_set *set = event_sets; set->name; set++)
        if (strcmp(name, set->name) == 0)
            return event_list_parse(set->events, list, err);
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(name, list->items[i].name) == 0)
            return true;
    if (list->count == MAX_EVENTS)
        return error_set(err, "more than %d events", MAX_EVENTS);
    struct event event;
    if (!event_parse(name, &event, err))
        return false;
    *ARRAY_PUSH(list->items, list->count) = event;
    return true;
}

bool event_list_parse(const char *text, struct event_list *list, struct error *err)
{
    char *copy = xstrdup(text), *rest = text_trim(copy);
    bool ok = true;
    if (strcmp(rest, "none") == 0)
        rest = NULL;
    while (ok && rest) {
        const char *name = text_trim(strsep(&rest, ","));
        ok = *name ? add_name(name, list, err)
                   : error_set(err, "an event name is missing in \"%s\"", text);
    }
    free(copy);
    return ok;
}

void event_list_free(struct event_list *list)
{
    free(list->items);
    *list = (struct event_list){0};
}
