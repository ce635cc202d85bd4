/* Splits a list at the commas that are not between slashes, and expands its sets. */
#include "counters/pmu/event_list.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <ctype.h>

/* The {group} that a name is in, if any. */
struct enclosure {
    unsigned braces;
    const char *modifiers; /* of the whole group, with their colon; may be empty */
};

static bool add_items(const char *text, struct enclosure in, struct event_list *list,
                      struct error *err);

static bool is_same(const struct event *a, const struct event *b)
{
    return memcmp(&a->attr, &b->attr, sizeof a->attr) == 0 && strcmp(a->pmu, b->pmu) == 0 &&
           strcmp(a->terms, b->terms) == 0;
}

static bool add_event(struct listed_event item, struct event_list *list, struct error *err)
{
    for (struct listed_event *it = list->items; it < list->items + list->count; it++) {
        if (strcmp(it->event.name, item.event.name) != 0)
            continue;
        if (!is_same(&it->event, &item.event))
            return error_set(err, "two events are named \"%s\"", item.event.name);
        it->braces = it->braces ? it->braces : item.braces;
        if (!item.braces || it->braces == item.braces)
            return true;
        item.repeated = true;
    }
    if (list->count == MAX_EVENTS)
        return error_set(err, "more than %d events", MAX_EVENTS);
    *ARRAY_PUSH(list->items, list->count) = item;
    return true;
}

static bool add_name(const char *name, struct enclosure in, struct event_list *list,
                     struct error *err)
{
    if (strcmp(name, "none") == 0)
        return error_set(err, "\"none\" cannot stand beside other events");
    if (strcmp(name, "topdown") == 0) {
        list->topdown = true;
        return !in.braces || error_set(err, "topdown makes its own group; take it out of the {}");
    }
    for (const struct event_set *set = event_sets; set->name; set++)
        if (strcmp(name, set->name) == 0)
            return add_items(set->events, in, list, err);
    struct listed_event item = {.braces = in.braces};
    char *modified = xprintf("%s%s", name, in.modifiers);
    bool ok = event_parse(modified, &item.event, err);
    free(modified);
    if (ok && item.event.attr.precise_ip)
        return error_set(err, "\"%s\": :p is for -profile-event; a count takes :u, :k or :uk",
                         item.event.name);
    return ok && add_event(item, list, err);
}

static bool add_group(char *text, struct event_list *list, struct error *err)
{
    char *close = strchr(text, '}');
    if (!close || close == text + 1 || strchr(text + 1, '{') || (close[1] && close[1] != ':'))
        return error_set(err, "\"%s\" is no group: write {a,b} or {a,b}:u, with no {} inside",
                         text);
    *close = '\0';
    return add_items(text + 1, (struct enclosure){++list->braces, close + 1}, list, err);
}

static bool is_separator(char c)
{
    return c && strchr(",=/{}", c);
}

/* Copies the text up to the comma that ends its first item, less the blanks around separators. */
static const char *take_item(const char *text, struct buffer *item)
{
    bool in_braces = false, in_slashes = false;
    for (; *text && (*text != ',' || in_braces || in_slashes); text++) {
        in_braces = (in_braces || *text == '{') && *text != '}';
        in_slashes ^= *text == '/';
        char next = text[strspn(text, " \t\r\n")];
        bool at_edge =
            !item->size || is_separator(item->data[item->size - 1]) || !next || is_separator(next);
        if (!isspace((unsigned char)*text) || !at_edge)
            buffer_append(item, text, 1);
    }
    return *text ? text + 1 : NULL;
}

static bool add_items(const char *text, struct enclosure in, struct event_list *list,
                      struct error *err)
{
    bool ok = true;
    for (const char *rest = text; ok && rest;) {
        struct buffer item = {0};
        rest = take_item(rest, &item);
        if (!item.size)
            ok = error_set(err, "an event name is missing in \"%s\"", text);
        else if (item.data[0] == '{')
            ok = add_group(item.data, list, err);
        else if (strpbrk(item.data, "{}"))
            ok = error_set(err, "a brace is out of place in \"%s\"", item.data);
        else
            ok = add_name(item.data, in, list, err);
        buffer_free(&item);
    }
    return ok;
}

bool event_list_parse(const char *text, struct event_list *list, struct error *err)
{
    char *copy = xstrdup(text);
    bool none = strcmp(text_trim(copy), "none") == 0;
    free(copy);
    return none || add_items(text, (struct enclosure){0, ""}, list, err);
}

void event_list_free(struct event_list *list)
{
    free(list->items);
    *list = (struct event_list){0};
}

bool event_list_has_hardware(const struct event_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (event_is_hardware(&list->items[i].event))
            return true;
    return list->topdown;
}
