/* Sums up a trace by function. A digest of a set is the sum over its members. */
#include "analysis/likeness/fingerprint.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/random.h"
#include "counters/model/geometry.h"

/* Where a function with a smaller share of the instructions lies cannot matter much. */
#define HOT_SHARE 0.02

static const struct digested_function *function_of(struct function_digests *digests,
                                                   struct trace_place place, uint64_t *offset)
{
    struct error ignored;
    struct object *object = *place.mapping->path == '/'
                                ? binaries_open(&digests->binaries, place.mapping->path, &ignored)
                                : NULL;
    uint64_t in_file = place.address - place.mapping->start + place.mapping->offset;
    const struct segment *segment = object ? object_code_in(object, in_file, 1) : NULL;
    uint64_t address = segment ? in_file - segment->offset + segment->address : 0;
    const struct digested_function *function =
        segment ? function_at(digests, object, address) : NULL;
    *offset = function ? address - function->key.start : 0;
    return function;
}

static int hotter_first(const void *a, const void *b)
{
    return ORDER(((const struct hot_function *)b)->instructions,
                 ((const struct hot_function *)a)->instructions);
}

/* The vDSO is the same for both sides, and how often it retries a reading is up to the kernel. */
bool fingerprint_take(struct fingerprint *fingerprint, const struct trace_counts *counts,
                      struct function_digests *digests)
{
    struct hash *ran = &fingerprint->ran;
    bool known = counts->site_count > 0;
    *fingerprint = (struct fingerprint){.instructions = counts->instructions};
    for (size_t i = 0; i < counts->site_count; i++) {
        const struct trace_site *site = &counts->sites[i];
        if (strcmp(site->place.mapping->path, "[vdso]") == 0)
            continue;
        uint64_t offset;
        const struct digested_function *function = function_of(digests, site->place, &offset);
        known &= function != NULL;
        if (!function)
            continue;
        struct hot_function *own = hash_get(ran, &function->key, sizeof function->key, sizeof *own);
        if (!own->object)
            fingerprint->code += random_mix(0, function_with_callees(digests, function, true));
        *own = (struct hot_function){function->key.object, function->key.start, function->digest,
                                     own->instructions + site->count};
        fingerprint->counts += random_mix(function->digest, offset) * site->count;
        for (size_t j = 0; j < function->variable_count; j++)
            if (function->variables[j].offset == offset)
                fingerprint->variable[function->variables[j].kind] += site->count;
    }
    for (const struct hot_function *own = hash_first(ran); own; own = hash_next(own))
        if ((double)own->instructions >= HOT_SHARE * (double)counts->instructions)
            *ARRAY_PUSH(fingerprint->hot, fingerprint->hot_count) = *own;
    ARRAY_SORT(fingerprint->hot, fingerprint->hot_count, hotter_first);
    return known;
}

/* Padding adds no symbol, so a function has the same place among those of each link. */
static uint64_t start_in(struct function_digests *digests, const struct hot_function *function,
                         const char *path)
{
    struct error ignored;
    struct object *link = binaries_open(&digests->binaries, path, &ignored);
    const struct symbol *own = object_symbol_at(function->object, function->start);
    size_t count = 0, link_count = 0;
    const struct symbol *symbols = object_symbols(function->object, &count);
    const struct symbol *others = link ? object_symbols(link, &link_count) : NULL;
    return own && others && count == link_count ? others[own - symbols].start : function->start;
}

uint64_t fingerprint_placement(const struct fingerprint *fingerprint,
                               struct function_digests *digests, const char *path,
                               const struct strings *padded, unsigned *offsets)
{
    uint64_t placement = 0;
    *offsets = 0;
    for (size_t i = 0; i < fingerprint->hot_count; i++) {
        const struct hot_function *function = &fingerprint->hot[i];
        uint64_t taken = UINT64_C(1) << function->start % LINE_BYTES;
        for (size_t link = 0;
             link < padded->count && file_same(path, object_path(function->object)); link++)
            taken |= UINT64_C(1) << start_in(digests, function, padded->items[link]) % LINE_BYTES;
        placement += random_mix(function->digest, taken);
        *offsets = i ? *offsets : (unsigned)__builtin_popcountll(taken);
    }
    return placement;
}

void fingerprint_free(struct fingerprint *fingerprint)
{
    free(fingerprint->hot);
    hash_free(&fingerprint->ran);
    *fingerprint = (struct fingerprint){0};
}
