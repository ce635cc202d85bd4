/* A profile's tables. Texts are interned, so an entry's bytes, pointers and all, are its key. */
#include "pprof/profile.h"

#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

struct profile_index {
    struct hash strings, string_pointers;
    struct hash mappings, functions, locations, samples;
    struct hash addresses;  /* struct place to its location */
    struct hash benchmarks; /* a name to its index plus one */
    struct buffer key;
};

struct place {
    const struct profile_mapping *mapping;
    uint64_t address;
};

struct profile *profile_new(const struct value_type *types, size_t type_count)
{
    struct profile *profile = xcalloc(1, sizeof *profile);
    profile->index = xcalloc(1, sizeof *profile->index);
    profile->types = xcalloc(type_count, sizeof *types);
    profile->type_count = type_count;
    for (size_t i = 0; i < type_count; i++) {
        profile->types[i].type = profile_string(profile, types[i].type);
        profile->types[i].unit = profile_string(profile, types[i].unit);
    }
    profile->period_type = (struct value_type){"", ""};
    profile->default_type = "";
    return profile;
}

void profile_free(struct profile *profile)
{
    if (!profile)
        return;
    struct profile_index *index = profile->index;
    struct hash *tables[] = {&index->strings,   &index->string_pointers, &index->mappings,
                             &index->functions, &index->locations,       &index->samples,
                             &index->addresses, &index->benchmarks};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        hash_free(tables[i]);
    buffer_free(&index->key);
    free(index);
    free(profile->types);
    free(profile->samples);
    free(profile->mappings);
    free(profile->locations);
    free(profile->functions);
    free(profile->benchmarks);
    strings_free(&profile->comments);
    free(profile);
}

const char *profile_string(struct profile *profile, const char *text)
{
    struct profile_index *index = profile->index;
    if (!text)
        text = "";
    /* Knowing our own copies by address keeps a long text that is used often from being reread. */
    if (hash_find(&index->string_pointers, &text, sizeof text))
        return text;
    const char *copy = hash_key(hash_get(&index->strings, text, strlen(text), 0));
    hash_get(&index->string_pointers, &copy, sizeof copy, 0);
    return copy;
}

const struct profile_mapping *profile_add_mapping(struct profile *profile,
                                                  const struct profile_mapping *mapping)
{
    const char *path = profile_string(profile, mapping->path);
    const char *build_id = profile_string(profile, mapping->build_id);
    const uint64_t key[] = {mapping->start, mapping->limit, mapping->offset, (uintptr_t)path,
                            (uintptr_t)build_id};
    struct profile_mapping *own = hash_get(&profile->index->mappings, key, sizeof key, sizeof *own);
    if (!own->id) {
        *own = *mapping;
        own->path = path;
        own->build_id = build_id;
        *ARRAY_PUSH(profile->mappings, profile->mapping_count) = own;
        own->id = profile->mapping_count;
    }
    return own;
}

const struct profile_function *profile_add_function(struct profile *profile,
                                                    const struct profile_function *function)
{
    const struct profile_function key = {
        .name = profile_string(profile, function->name),
        .system_name = profile_string(profile, function->system_name),
        .file = profile_string(profile, function->file),
        .start_line = function->start_line,
    };
    struct profile_function *own =
        hash_get(&profile->index->functions, &key, sizeof key, sizeof *own);
    if (!own->id) {
        *own = key;
        *ARRAY_PUSH(profile->functions, profile->function_count) = own;
        own->id = profile->function_count;
    }
    return own;
}

const struct profile_location *profile_add_location(struct profile *profile,
                                                    const struct profile_location *location)
{
    struct profile_index *index = profile->index;
    const struct place place = {location->mapping, location->address};
    buffer_clear(&index->key);
    buffer_append(&index->key, &place, sizeof place);
    buffer_append(&index->key, location->lines, location->line_count * sizeof *location->lines);
    struct profile_location *own =
        hash_get(&index->locations, index->key.data, index->key.size, sizeof *own);
    if (!own->id) {
        *own = *location;
        own->lines = (const void *)((const struct place *)hash_key(own) + 1);
        *ARRAY_PUSH(profile->locations, profile->location_count) = own;
        own->id = profile->location_count;
        *(void **)hash_get(&index->addresses, &place, sizeof place, sizeof own) = own;
    }
    return own;
}

const struct profile_location *profile_find_location(const struct profile *profile,
                                                     const struct profile_mapping *mapping,
                                                     uint64_t address)
{
    const struct place place = {mapping, address};
    const struct profile_location **found =
        hash_find(&profile->index->addresses, &place, sizeof place);
    return found ? *found : NULL;
}

/* The depth, the stack and the labels. */
static const struct buffer *sample_key(struct profile *profile, const struct profile_sample *sample)
{
    struct buffer *key = &profile->index->key;
    buffer_clear(key);
    buffer_append(key, &sample->depth, sizeof sample->depth);
    buffer_append(key, sample->stack, sample->depth * sizeof *sample->stack);
    for (size_t i = 0; i < sample->label_count; i++) {
        const struct profile_label label = {
            .key = profile_string(profile, sample->labels[i].key),
            .text = profile_string(profile, sample->labels[i].text),
            .unit = profile_string(profile, sample->labels[i].unit),
            .number = sample->labels[i].number,
        };
        buffer_append(key, &label, sizeof label);
    }
    return key;
}

void profile_add_sample(struct profile *profile, const struct profile_sample *sample)
{
    const struct buffer *key = sample_key(profile, sample);
    struct profile_sample *own = hash_get(&profile->index->samples, key->data, key->size,
                                          sizeof *own + profile->type_count * sizeof *own->values);
    if (!own->values) {
        *own = *sample;
        own->stack = (const void *)((const size_t *)hash_key(own) + 1);
        own->labels = (const void *)(own->stack + own->depth);
        own->values = (int64_t *)(own + 1);
        *ARRAY_PUSH(profile->samples, profile->sample_count) = own;
    }
    for (size_t i = 0; i < profile->type_count; i++) {
        if (__builtin_add_overflow(own->values[i], sample->values[i], &own->values[i]))
            own->values[i] = sample->values[i] < 0 ? INT64_MIN : INT64_MAX;
    }
}

void profile_add_iterations(struct profile *profile, const char *benchmark, uint64_t iterations)
{
    size_t *number =
        hash_get(&profile->index->benchmarks, benchmark, strlen(benchmark), sizeof *number);
    if (!*number) {
        ARRAY_PUSH(profile->benchmarks, profile->benchmark_count)->name = hash_key(number);
        *number = profile->benchmark_count;
    }
    profile->benchmarks[*number - 1].iterations += iterations;
}

uint64_t profile_iterations(const struct profile *profile, const char *benchmark)
{
    const size_t *number = hash_find(&profile->index->benchmarks, benchmark, strlen(benchmark));
    return number ? profile->benchmarks[*number - 1].iterations : 0;
}

int profile_find_type(const struct profile *profile, const char *type)
{
    for (size_t i = 0; i < profile->type_count; i++) {
        if (strcmp(profile->types[i].type, type ? type : profile->default_type) == 0)
            return (int)i;
    }
    return type ? -1 : (int)profile->type_count - 1;
}

const char *profile_sample_label(const struct profile_sample *sample, const char *key)
{
    for (size_t i = 0; i < sample->label_count; i++) {
        if (*sample->labels[i].text && strcmp(sample->labels[i].key, key) == 0)
            return sample->labels[i].text;
    }
    return NULL;
}
