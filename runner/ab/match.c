/* Pairs benchmarks by name. */
#include "runner/ab/match.h"

#include "base/memory.h"
#include "runner/target/select.h"

#include <string.h>
#include <uthash.h>

/* The matches by name. Under -col an entry is the last match that has its base. */
struct match_by_name {
    size_t index;
    UT_hash_handle hh;
};

struct matcher {
    const struct sides *sides;
    struct matches all;
    struct notes *notes;
    struct match_by_name *by_name;
};

/* The name without its part "/key=value", which `part` then points to, or is NULL. */
static char *without_key(const char *name, const char *key, const char **part)
{
    *part = key ? strstr(name, key) : NULL;
    if (!*part)
        return xstrdup(name);
    return xprintf("%.*s%s", (int)(*part - name), name, strchrnul(*part + 1, '/'));
}

/* Takes the name over. */
static struct match *add_match(struct matcher *matcher, char *name)
{
    struct match_by_name *entry;
    HASH_FIND_STR(matcher->by_name, name, entry);
    if (!entry) {
        entry = xcalloc(1, sizeof *entry);
        HASH_ADD_KEYPTR(hh, matcher->by_name, name, (unsigned)strlen(name), entry);
    }
    entry->index = matcher->all.count;
    struct match *match = ARRAY_PUSH(matcher->all.items, matcher->all.count);
    match->name = name;
    return match;
}

static struct match *find_match(const struct matcher *matcher, const char *name)
{
    struct match_by_name *entry;
    HASH_FIND_STR(matcher->by_name, name, entry);
    return entry && matcher->all.items ? &matcher->all.items[entry->index] : NULL;
}

/* Between a Go side and ours, /lang= is no part of a benchmark's identity. */
static void add_by_name(struct matcher *matcher, int side, const struct benchmark *benchmark)
{
    struct program *const *programs = matcher->sides->programs;
    const char *part, *key = programs[OLD]->type != programs[NEW]->type ? "/lang=" : NULL;
    char *name = without_key(benchmark->name, key, &part);
    struct match *match = side == NEW ? find_match(matcher, name) : NULL;
    if (match && !match->benchmarks[NEW])
        free(name);
    else
        match = add_match(matcher, name);
    match->benchmarks[side] = benchmark;
}

static void add_by_key(struct matcher *matcher, const struct benchmark *benchmark)
{
    const char *part;
    char *name = without_key(benchmark->name, matcher->sides->key, &part);
    struct match *last = part ? find_match(matcher, name) : NULL;
    if (!part) {
        notes_add(matcher->notes, "%s is left out, as its name has no %s.", name,
                  matcher->sides->key);
        free(name);
    } else if (!last) {
        add_match(matcher, name)->benchmarks[OLD] = benchmark;
    } else if (!last->benchmarks[NEW]) {
        last->benchmarks[NEW] = benchmark;
        free(name);
    } else {
        const struct benchmark *base = last->benchmarks[OLD];
        last->shares_base = true;
        *add_match(matcher, name) = (struct match){{base, benchmark}, name, .shares_base = true};
    }
}

static char *label(const struct sides *sides, const struct match *match, int side)
{
    if (!sides->key)
        return xstrdup(sides->labels[side]);
    const struct benchmark *benchmark = match->benchmarks[side];
    const char *part = benchmark ? strstr(benchmark->name, sides->key) : NULL;
    return part ? xstrndup(part + 1, strcspn(part + 1, "/")) : xstrdup("(no other value)");
}

/* The patterns go by full names, of either side. */
static bool match_wanted(struct matcher *matcher, const struct run_options *options,
                         struct error *err)
{
    const struct sides *sides = matcher->sides;
    const struct program *old = sides->programs[OLD], *new = sides->programs[NEW];
    struct strings names = {0};
    for (size_t i = 0; i < old->count + (sides->key ? 0 : new->count); i++)
        strings_add(
            &names,
            (i < old->count ? &old->benchmarks[i] : &new->benchmarks[i - old->count])->name);
    struct run_options patterns = {
        .bench = options->bench, .skip = options->skip, .list = options->list};
    struct selection wanted;
    bool ok = select_names(&names, &patterns, &wanted, err);
    for (size_t i = 0; ok && i < wanted.count; i++) {
        size_t at = wanted.indexes[i];
        if (sides->key)
            add_by_key(matcher, &old->benchmarks[at]);
        else if (at < old->count)
            add_by_name(matcher, OLD, &old->benchmarks[at]);
        else
            add_by_name(matcher, NEW, &new->benchmarks[at - old->count]);
    }
    free(wanted.indexes);
    strings_free(&names);
    return ok && (matcher->all.count || error_set(err, "no benchmark's name has %s", sides->key));
}

/* Shards and shuffles go by the matches' names, so that they never part two sides. */
static bool arrange(struct matcher *matcher, const struct run_options *options,
                    struct matches *matches, struct error *err)
{
    struct strings names = {0};
    for (size_t i = 0; i < matcher->all.count; i++)
        strings_add(&names, matcher->all.items[i].name);
    struct run_options order = {.shard = options->shard, .shuffle = options->shuffle};
    struct selection chosen;
    bool ok = select_names(&names, &order, &chosen, err);
    for (size_t i = 0; ok && i < chosen.count && matcher->all.items; i++) {
        struct match *match = ARRAY_PUSH(matches->items, matches->count);
        *match = matcher->all.items[chosen.indexes[i]];
        match->name = xstrdup(match->name);
        for (int side = OLD; side < SIDES; side++)
            match->labels[side] = label(matcher->sides, match, side);
    }
    free(chosen.indexes);
    strings_free(&names);
    return ok;
}

bool matches_find(struct matches *matches, const struct sides *sides,
                  const struct run_options *options, struct notes *notes, struct error *err)
{
    struct matcher matcher = {.sides = sides, .notes = notes};
    bool ok = match_wanted(&matcher, options, err) && arrange(&matcher, options, matches, err);
    struct match_by_name *entry = matcher.by_name;
    HASH_CLEAR(hh, matcher.by_name);
    for (struct match_by_name *next; entry; entry = next) {
        next = entry->hh.next;
        free(entry);
    }
    matches_free(&matcher.all);
    return ok;
}

void matches_free(struct matches *matches)
{
    for (size_t i = 0; i < matches->count; i++) {
        free(matches->items[i].name);
        free(matches->items[i].labels[OLD]);
        free(matches->items[i].labels[NEW]);
    }
    free(matches->items);
    *matches = (struct matches){0};
}
