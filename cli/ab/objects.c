/* Compares what the sides loaded, by build id. */
#include "cli/ab/objects.h"

#include "cli/console.h"
#include "report/escape.h"

enum { BOTH = SIDES, GROUPS };

static const char *const group_names[GROUPS] = {"old", "new", "both"};

static void group_objects(const struct ab *ab, struct loaded groups[GROUPS])
{
    for (int side = OLD; side < SIDES; side++) {
        const struct loaded *own = &ab->loaded[side];
        for (size_t i = 0; i < own->paths.count; i++) {
            bool shared = strings_has(&ab->loaded[!side].ids, own->ids.items[i]);
            struct loaded *group = &groups[shared ? BOTH : side];
            if (!strings_has(&group->paths, own->paths.items[i])) {
                strings_add(&group->paths, own->paths.items[i]);
                strings_add(&group->ids, own->ids.items[i]);
            }
        }
    }
    if (ab->sides.key || !groups[BOTH].paths.count || groups[OLD].paths.count ||
        groups[NEW].paths.count)
        return;
    struct buffer list = {0};
    for (size_t i = 0; i < groups[BOTH].paths.count; i++)
        buffer_printf(&list, "\n  %s (%s)", groups[BOTH].paths.items[i], groups[BOTH].ids.items[i]);
    note("both sides load the same code:%s", list.data);
    buffer_free(&list);
}

static void put_object(const char *group, const char *path, const char *id, bool markdown,
                       struct buffer *out)
{
    buffer_printf(out, markdown ? "- %s: " : "  %-6s", group);
    (markdown ? markdown_escape : buffer_puts)(out, path);
    buffer_printf(out, " (%s)\n", id);
}

void objects_text(const struct ab *ab, bool markdown, struct buffer *out)
{
    struct loaded groups[GROUPS] = {0};
    group_objects(ab, groups);
    bool differ = groups[OLD].paths.count || groups[NEW].paths.count;
    if (differ)
        buffer_printf(out, "Code that the sides load, with build ids:\n%s", markdown ? "\n" : "");
    else if (groups[BOTH].paths.count && !ab->sides.key)
        buffer_puts(out, "Both sides load the same code.\n");
    for (int group = 0; group < GROUPS; group++) {
        for (size_t i = 0; differ && i < groups[group].paths.count; i++)
            put_object(group_names[group], groups[group].paths.items[i], groups[group].ids.items[i],
                       markdown, out);
        loaded_free(&groups[group]);
    }
}

json_t *objects_json(const struct ab *ab)
{
    struct loaded groups[GROUPS] = {0};
    group_objects(ab, groups);
    json_t *all = json_object();
    for (int group = 0; group < GROUPS; group++) {
        json_t *list = json_array();
        for (size_t i = 0; i < groups[group].paths.count; i++)
            json_array_append_new(list, json_pack("{so ss}", "path",
                                                  json_text(groups[group].paths.items[i]),
                                                  "build_id", groups[group].ids.items[i]));
        json_object_set_new(all, group_names[group], list);
        loaded_free(&groups[group]);
    }
    return all;
}
