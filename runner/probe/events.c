/* Goes through cperf's own names, the kernel's and libpfm4's. */
#include "runner/probe/events.h"

#include "base/memory.h"
#include "counters/pmu/plan.h"

struct event_search {
    struct regexp *filter;
    struct event_catalog *catalog;
    struct strings seen;
    struct error *err;
    bool failed;
};

/* It is compiled as typed first, so that an error quotes what the user wrote. */
struct regexp *event_filter_new(const char *pattern, struct error *err)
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

static void add_event(struct event_catalog *catalog, const char *name, const char *description)
{
    struct event event;
    struct error why_not;
    const struct pmu *pmu = pmu_find(NULL);
    /* An event of the kernel's may lack a term, or have one that is newer than cperf. */
    bool parses = event_parse(name, &event, &why_not);
    if (parses && event_is_hardware(&event) && !pmu->usable)
        notes_add(&catalog->notes, "no hardware event opens: %s", pmu->why_not.text);
    struct counter counter = parses ? counter_choose(&event, pmu) : (struct counter){0};
    *ARRAY_PUSH(catalog->items, catalog->count) = (struct catalog_entry){
        .name = xstrdup(name),
        .description = xstrndup(description, strcspn(description, "\n")),
        .opens = counter.origin == FROM_PMU || counter.origin == FROM_SOFTWARE,
        .source = origin_name(counter.origin),
    };
    free(counter.why_not);
}

static void visit(void *context, const char *name, const char *description)
{
    struct event_search *search = context;
    bool matches = false;
    search->failed =
        search->failed || !regexp_match(search->filter, name, strlen(name), &matches, search->err);
    if (!matches || strings_has(&search->seen, name))
        return;
    strings_add(&search->seen, name);
    add_event(search->catalog, name, description);
}

bool event_catalog_probe(struct regexp *filter, const char *pattern, struct event_catalog *catalog,
                         struct error *err)
{
    struct event_search search = {.filter = filter, .catalog = catalog, .err = err};
    event_visit(visit, &search);
    strings_free(&search.seen);
    if (search.failed || catalog->count > 0)
        return !search.failed;
    error_format(err, "no event matches \"%s\"", pattern);
    if (!event_suggest(pattern, err))
        error_format(err, "%s; `cperf events` lists the names", err->text);
    return false;
}

void event_catalog_free(struct event_catalog *catalog)
{
    for (size_t i = 0; i < catalog->count; i++) {
        free(catalog->items[i].name);
        free(catalog->items[i].description);
    }
    free(catalog->items);
    notes_free(&catalog->notes);
}
