/* Packages run at the same time, and config lines hold only within one, so output is queued. */
#include "benchfmt/go_events.h"

#include "base/memory.h"

#include <jansson.h>

struct go_package {
    struct buffer output;
    struct go_piece {
        size_t size, number;
    } * pieces;
    size_t count;
    bool ended;
};

static bool renumber(void *context, char *text, size_t number, struct error *err)
{
    struct go_events *events = context;
    number = events->start;
    events->start = events->current;
    return events->handler(events->context, text, number, err);
}

static bool replay(struct go_events *events, struct go_package *package, bool ok, struct error *err)
{
    events->text = (struct line_splitter){.handler = renumber, .context = events};
    for (size_t i = 0, at = 0; ok && i < package->count; at += package->pieces[i++].size) {
        events->current = package->pieces[i].number;
        if (!events->text.line.size)
            events->start = events->current;
        ok = lines_feed(&events->text, package->output.data + at, package->pieces[i].size, err);
    }
    buffer_free(&package->output);
    free(package->pieces);
    hash_remove(&events->packages, package);
    return lines_finish(&events->text, ok, err);
}

static void queue(struct go_events *events, const json_t *event, size_t number)
{
    const char *action = json_string_value(json_object_get(event, "Action"));
    const char *name = json_string_value(json_object_get(event, "Package"));
    const json_t *output = json_object_get(event, "Output");
    if (!action)
        return;
    bool ends = !strcmp(action, "pass") || !strcmp(action, "fail") || !strcmp(action, "skip");
    bool prints = strcmp(action, "output") == 0 && json_string_length(output) > 0;
    if (!ends && !prints && strcmp(action, "start") != 0)
        return;
    events->seen = true;
    name = name ? name : "";
    struct go_package *package = hash_get(&events->packages, name, strlen(name), sizeof *package);
    package->ended = ends && !json_object_get(event, "Test");
    size_t before = package->output.size;
    if (prints)
        buffer_append(&package->output, json_string_value(output), json_string_length(output));
    else if (package->ended && strcmp(action, "fail") == 0)
        buffer_puts(&package->output, "\nFAIL\n"); /* counts if no output has told of a failure */
    if (package->output.size > before)
        *ARRAY_PUSH(package->pieces, package->count) =
            (struct go_piece){package->output.size - before, number};
}

bool go_events_add(struct go_events *events, const char *line, size_t number, bool *taken,
                   struct error *err)
{
    json_t *event = json_loads(line, JSON_ALLOW_NUL, NULL);
    *taken = json_is_object(event);
    queue(events, event, number);
    json_decref(event);
    for (struct go_package *first; (first = hash_first(&events->packages)) && first->ended;)
        if (!replay(events, first, true, err))
            return false;
    return true;
}

bool go_events_finish(struct go_events *events, bool ok, struct error *err)
{
    for (struct go_package *first; (first = hash_first(&events->packages));)
        ok = replay(events, first, ok, err);
    return ok;
}
