/* Filters, shards and shuffles names. */
#include "runner/target/select.h"

#include "base/memory.h"
#include "base/random.h"
#include "base/regexp.h"
#include "base/suggest.h"
#include "runner/target/pattern.h"

#include <string.h>

struct filters {
    struct pattern *bench, *skip, *list;
    struct regexp *plain_list; /* as in Go, -list may also be one regexp for the whole name */
};

static bool compile(const char *text, struct pattern **pattern, struct error *err)
{
    return !text || !*text || (*pattern = pattern_new(text, err));
}

static bool match_wanted(const struct filters *filters, const char *name, bool *wanted,
                         struct error *err)
{
    *wanted = true;
    if (filters->bench && !pattern_match(filters->bench, name, wanted, err))
        return false;
    if (!*wanted || !filters->list)
        return true;
    return pattern_match(filters->list, name, wanted, err) &&
           (*wanted || regexp_match(filters->plain_list, name, strlen(name), wanted, err));
}

static bool nothing_matches(const struct strings *names, const struct run_options *options,
                            struct error *err)
{
    const char *typed = options->bench ? options->bench : options->list;
    struct suggestions near = {.typed = typed ? typed : "", .partial = true};
    for (size_t i = 0; i < names->count; i++)
        suggestions_offer(&near, names->items[i]);
    error_format(err, "no benchmark matches %s \"%s\"", options->bench ? "-bench" : "-list",
                 near.typed);
    if (near.count && near.best[0].distance == 0 && strchr(near.best[0].name, '/'))
        error_format(err, "%s, since each part between slashes must match that part of the name",
                     err->text);
    suggestions_append(&near, err);
    for (size_t i = 0; !near.count && i < names->count && i < SUGGESTIONS; i++)
        error_format(err, "%s%s %s", err->text, i ? "," : "; the names begin with",
                     names->items[i]);
    return false;
}

/* By the name alone, so that adding a benchmark moves no other to another shard. */
static bool in_shard(const char *name, struct shard shard)
{
    return !shard.count || random_hash(name) % shard.count == shard.index - 1;
}

static bool filter(const struct strings *names, const struct run_options *options,
                   const struct filters *filters, struct selection *selection, struct error *err)
{
    size_t wanted = 0, skipped = 0;
    for (size_t i = 0; i < names->count; i++) {
        bool want, skip = false;
        if (!match_wanted(filters, names->items[i], &want, err) ||
            (want && filters->skip && !pattern_match(filters->skip, names->items[i], &skip, err)))
            return false;
        if (!want)
            continue;
        wanted++;
        if (skip)
            skipped++;
        else if (in_shard(names->items[i], options->shard))
            *ARRAY_PUSH(selection->indexes, selection->count) = i;
    }
    if (!wanted)
        return nothing_matches(names, options, err);
    return skipped < wanted || error_set(err, "-skip \"%s\" leaves nothing to run", options->skip);
}

struct shuffle_key {
    uint64_t draw;
    size_t index;
};

static int by_draw(const void *left, const void *right)
{
    const struct shuffle_key *a = left, *b = right;
    return a->draw != b->draw ? ORDER(a->draw, b->draw) : ORDER(a->index, b->index);
}

/* As in Go, benchmarks of one top-level name stay together and in order. */
static void shuffle(const struct strings *names, uint64_t seed, struct selection *selection)
{
    struct shuffle_key *keys = xcalloc(selection->count, sizeof *keys);
    const char *previous = "";
    uint64_t draw = 0;
    for (size_t i = 0; i < selection->count; i++) {
        const char *name = names->items[selection->indexes[i]];
        size_t length = strcspn(name, "/");
        if (length != strcspn(previous, "/") || strncmp(name, previous, length) != 0)
            draw = random_next(&seed);
        previous = name;
        keys[i] = (struct shuffle_key){draw, selection->indexes[i]};
    }
    ARRAY_SORT(keys, selection->count, by_draw);
    for (size_t i = 0; i < selection->count; i++)
        selection->indexes[i] = keys[i].index;
    free(keys);
}

bool select_names(const struct strings *names, const struct run_options *options,
                  struct selection *selection, struct error *err)
{
    struct filters filters = {0};
    *selection = (struct selection){0};
    bool ok = compile(options->bench, &filters.bench, err) &&
              compile(options->skip, &filters.skip, err) &&
              compile(options->list, &filters.list, err) &&
              (!filters.list || (filters.plain_list = regexp_new(options->list, err))) &&
              filter(names, options, &filters, selection, err);
    if (ok && options->shuffle.on)
        shuffle(names, options->shuffle.seed, selection);
    pattern_free(filters.bench);
    pattern_free(filters.skip);
    pattern_free(filters.list);
    regexp_free(filters.plain_list);
    return ok;
}
