/* Walks from functions and variables to those that they name. A set's digest is a sum. */
#include "analysis/likeness/reach.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"

/* Each table holds pointers, and is its own queue, since it keeps their order. */
struct reach {
    struct reach_cache *cache;
    struct function_digests *digests;
    struct hash functions, variables;
    /*
     * Start-up code points at every benchmark, and hands them to the harness. So it is followed
     * only by its calls, and not into this range.
     */
    bool is_start_up;
    uint64_t harness_start, harness_end;
    uint64_t digest;
};

/* Of one file: main, and each constructor. */
struct start_up {
    struct reach *roots;
    size_t count;
};

static void add_member(struct hash *set, const struct function_key *key, const void *member)
{
    *(const void **)hash_get(set, key, sizeof *key, sizeof member) = member;
}

static void add_function(struct reach *reach, const struct digested_function *function)
{
    if (function &&
        (function->key.start < reach->harness_start || function->key.start >= reach->harness_end))
        add_member(&reach->functions, &function->key, function);
}

/* Each of the next functions gives a digest of what lies at the address, or 0 if nothing does. */
static uint64_t add_if_function(struct reach *reach, struct object *object, uint64_t address)
{
    const struct segment *segment = object_segment_at(object, address);
    if (reach->is_start_up || !segment || !segment->executable)
        return 0;
    const struct digested_function *function = function_at(reach->digests, object, address);
    if (!function || function->key.start != address)
        return 0;
    add_function(reach, function);
    return random_mix(1, function->digest);
}

static uint64_t add_if_named(struct reach *reach, struct object *object, uint64_t address)
{
    const struct digested_data *variable =
        data_at(&reach->cache->data, reach->digests, object, address);
    if (!variable)
        return add_if_function(reach, object, address);
    add_member(&reach->variables, &variable->key, variable);
    return random_mix(variable->digest, address - variable->key.start);
}

static uint64_t add_if_imported(struct reach *reach, struct object *object, uint64_t address)
{
    const char *name = object_import_at(object, address);
    const struct function_key *key =
        name ? hash_find(&reach->digests->exports, name, strlen(name)) : NULL;
    return key ? add_if_named(reach, key->object, key->start) : 0;
}

static uint64_t add_pointee(struct reach *reach, struct object *object, uint64_t address)
{
    uint64_t target;
    if (object_import_at(object, address))
        return add_if_imported(reach, object, address);
    return object_pointer_at(object, address, &target) ? add_if_named(reach, object, target) : 0;
}

/* Pointers that belong to no variable are slots of the GOT, or tables in a stripped file. */
static uint64_t add_address(struct reach *reach, struct object *object, uint64_t address)
{
    uint64_t digest = add_if_named(reach, object, address), target;
    if (digest)
        return digest;
    digest = add_pointee(reach, object, address);
    while (object_pointer_at(object, address, &target) && add_if_function(reach, object, target))
        address += sizeof target;
    return digest;
}

/* Code names them by offsets that the loader may choose, so they count as one variable. */
static void add_thread_locals(struct reach *reach)
{
    struct function_digests *digests = reach->digests;
    for (size_t i = 0; i < digests->exporters.count; i++) {
        struct object *object =
            binaries_open(&digests->binaries, digests->exporters.items[i], IGNORE_ERROR);
        const struct digested_data *all =
            object ? thread_locals_of(&reach->cache->data, object) : NULL;
        if (all)
            add_member(&reach->variables, &all->key, all);
    }
}

/* What is named where counts too, as the set stays the same if two of its members swap places. */
static void visit_function(struct reach *reach, const struct digested_function *function)
{
    uint64_t digest = function_with_callees(reach->digests, function, false);
    if (function->uses_thread_locals)
        add_thread_locals(reach);
    for (size_t i = 0; i < function->exit_count; i++)
        add_function(reach, function_callee(reach->digests, function, &function->exits[i]));
    for (size_t i = 0; i < function->mention_count; i++)
        digest =
            random_mix(digest, add_address(reach, function->key.object, function->mentions[i]));
    reach->digest += random_mix(0, digest);
}

static void visit_variable(struct reach *reach, const struct digested_data *variable)
{
    struct object *object = variable->key.object;
    uint64_t digest = variable->digest;
    if (variable->copied)
        digest = random_mix(digest, add_if_imported(reach, object, variable->key.start));
    for (size_t i = 0; i < variable->pointer_count; i++)
        digest = random_mix(digest, add_pointee(reach, object, variable->pointers[i]));
    reach->digest += random_mix(1, digest);
}

static void *after(const struct hash *set, const void *member)
{
    return member ? hash_next(member) : hash_first(set);
}

static void walk(struct reach *reach)
{
    void **function = NULL, **variable = NULL;
    for (;;) {
        if (after(&reach->functions, function)) {
            function = after(&reach->functions, function);
            visit_function(reach, *function);
        } else if (after(&reach->variables, variable)) {
            variable = after(&reach->variables, variable);
            visit_variable(reach, *variable);
        } else {
            return;
        }
    }
}

static void reach_free(struct reach *reach)
{
    hash_free(&reach->functions);
    hash_free(&reach->variables);
}

static const struct start_up *start_up_of(const struct reach *reach, struct object *object)
{
    struct start_up *start_up = hash_find(&reach->cache->start_ups, &object, sizeof(void *));
    if (start_up)
        return start_up;
    start_up = hash_add(&reach->cache->start_ups, &object, sizeof(void *), sizeof *start_up);
    const struct reach empty = {reach->cache, reach->digests, .is_start_up = true,
                                .harness_start = object_label(object, "harness_start"),
                                .harness_end = object_label(object, "hooks_end")};
    size_t count;
    uint64_t *entries = object_constructors(object, &count);
    *ARRAY_PUSH(entries, count) = object_label(object, "main");
    for (size_t i = 0; i < count; i++) {
        struct reach *root = ARRAY_PUSH(start_up->roots, start_up->count);
        *root = empty;
        add_function(root, entries[i] ? function_at(reach->digests, object, entries[i]) : NULL);
        walk(root);
    }
    free(entries);
    return start_up;
}

static bool may_set_up(const struct reach *root, const struct reach *reach)
{
    for (const struct digested_data **at = hash_first(&root->variables); at; at = hash_next(at))
        if ((*at)->writable && hash_find(&reach->variables, &(*at)->key, sizeof(*at)->key))
            return true;
    return false;
}

static struct object **files_of(const struct reach *reach, size_t *count)
{
    struct object **files = NULL;
    *count = 0;
    for (const struct digested_function **at = hash_first(&reach->functions); at;
         at = hash_next(at)) {
        size_t i = 0;
        while (i < *count && files[i] != (*at)->key.object)
            i++;
        if (i == *count)
            *ARRAY_PUSH(files, *count) = (*at)->key.object;
    }
    return files;
}

/*
 * In a library that both sides share, a set-up's path may differ by chance, as in malloc. And the
 * PLT, which binds a name at its first call, leads to every import.
 */
static bool counts_in_set_up(const struct function_digests *digests,
                             const struct hot_function *function, const char *program)
{
    const char *path = object_path(function->object);
    return (strings_has(&digests->exporters, path) || file_same(path, program)) &&
           !object_is_plt(function->object, function->start);
}

uint64_t reach_digest(struct reach_cache *cache, struct function_digests *digests,
                      const struct fingerprint *ops, const struct fingerprint *set_up,
                      const char *program)
{
    struct reach reach = {.cache = cache, .digests = digests};
    for (const struct hot_function *own = hash_first(&ops->ran); own; own = hash_next(own))
        add_function(&reach, function_at(digests, own->object, own->start));
    for (const struct hot_function *own = hash_first(&set_up->ran); own; own = hash_next(own))
        if (counts_in_set_up(digests, own, program))
            add_function(&reach, function_at(digests, own->object, own->start));
    walk(&reach);
    size_t count;
    struct object **files = files_of(&reach, &count);
    for (size_t i = 0; i < count; i++) {
        const struct start_up *start_up = start_up_of(&reach, files[i]);
        for (size_t j = 0; j < start_up->count; j++)
            if (may_set_up(&start_up->roots[j], &reach))
                reach.digest += random_mix(2, start_up->roots[j].digest);
    }
    free(files);
    reach_free(&reach);
    return reach.digest;
}

void reach_cache_free(struct reach_cache *cache)
{
    for (struct start_up *one = hash_first(&cache->start_ups); one; one = hash_next(one)) {
        for (size_t i = 0; i < one->count; i++)
            reach_free(&one->roots[i]);
        free(one->roots);
    }
    data_digests_free(&cache->data);
    hash_free(&cache->start_ups);
}
