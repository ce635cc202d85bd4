/* Hashes data with its addresses, its distances and the build's folders left out. */
#include "analysis/likeness/data.h"

#include "analysis/likeness/unnamed.h"
#include "base/memory.h"
#include "base/random.h"

#include <fnmatch.h>
#include <sys/param.h>

/* It may go on, as with a line number. */
#define SOURCE_FILE "*.@([ch]|cc|hh|[chi]pp|[ch]xx|rs)?([!.[:alnum:]]*)"

/* Zeroes add nothing, so the padding behind a constant does not count. */
static void take_words(struct digested_data *data, uint64_t start, uint64_t end)
{
    struct object *object = data->key.object;
    size_t in_file;
    object_bytes(object, start, &in_file);
    end = MIN(end, start + in_file);
    for (uint64_t at = start, target; at < end; at += sizeof target) {
        uint64_t word = word_without_address(object, at, end - at);
        data->digest += word ? random_mix(random_mix(0, at - start), word) : 0;
        if (end - at >= sizeof target && object_pointer_at(object, at, &target))
            *ARRAY_PUSH(data->pointers, data->pointer_count) = at;
    }
}

/* __FILE__ holds the folder of the build, which is as little part of it as an address. */
static void take_text(struct digested_data *data, uint64_t address, size_t length)
{
    size_t available;
    const char *bytes = (const char *)object_bytes(data->key.object, address, &available);
    char *text = xstrndup(length ? bytes : "", length);
    for (char *rest = text, *word; (word = strsep(&rest, " "));) {
        const char *name = strrchr(word, '/');
        bool is_source = name && fnmatch(SOURCE_FILE, name, FNM_EXTMATCH) == 0;
        data->digest = random_mix(data->digest, random_hash(is_source ? name : word));
    }
    free(text);
}

/* Returns false if it is no table of distances. */
static bool take_distances(struct digested_data *data, struct function_digests *digests,
                           struct address_range range)
{
    struct object *object = data->key.object;
    size_t count = distances_in(object, range);
    for (size_t i = 0; i < count; i++) {
        uint64_t target = distance_target(object, range.start, i);
        const struct symbol *function = jump_target_function(object, target);
        if (function)
            data->digest = random_mix(random_mix(data->digest, target - function->start),
                                      function_digests_at(digests, object, function->start));
        else
            take_text(data, target, text_length_at(object, target));
    }
    return count > 0;
}

/* A string counts to its end, since the linker lets another be its tail. */
static void take_unnamed(struct digested_data *data, struct address_range range)
{
    struct object *object = data->key.object;
    uint64_t target;
    size_t length =
        object_pointer_at(object, range.start, &target) ? 0 : text_length_at(object, range.start);
    take_text(data, range.start, length);
    take_words(data, range.start + length, range.end);
}

/* A stripped file's data is compared as a whole. */
static struct address_range unnamed_range(struct data_digests *known,
                                          struct function_digests *digests, struct object *object,
                                          uint64_t address)
{
    if (object_is_stripped(object) || !strings_has(&digests->exporters, object_path(object)))
        return (struct address_range){0};
    return unnamed_at(
        hash_get(&known->unnamed, &object, sizeof(void *), sizeof(struct unnamed_data)), object,
        address);
}

/* Says whether it is new, and so has still to be read. */
static bool find_or_add(struct data_digests *known, struct function_key key,
                        struct digested_data **data)
{
    *data = hash_get(&known->data, &key, sizeof key, sizeof **data);
    bool is_new = !(*data)->key.object;
    (*data)->key = key;
    return is_new;
}

const struct digested_data *data_at(struct data_digests *known, struct function_digests *digests,
                                    struct object *object, uint64_t address)
{
    struct digested_data *data = NULL;
    const struct variable *symbol = object_variable_at(object, address);
    struct address_range range = symbol ? (struct address_range){symbol->start, symbol->end}
                                        : unnamed_range(known, digests, object, address);
    struct function_key key = {object, range.start};
    if (!range.end || !find_or_add(known, key, &data))
        return data;
    if (symbol)
        *data = (struct digested_data){key, symbol->writable, symbol->copied,
                                       .digest = range.end - range.start};
    if (!data->writable && take_distances(data, digests, range))
        return data;
    if (symbol)
        take_words(data, range.start, range.end);
    else
        take_unnamed(data, range);
    return data;
}

const struct digested_data *thread_locals_of(struct data_digests *known, struct object *object)
{
    struct digested_data *data;
    if (find_or_add(known, (struct function_key){object, UINT64_MAX}, &data)) {
        struct segment image = object_thread_locals(object);
        data->writable = true;
        take_words(data, image.address, image.address + image.size);
    }
    return data;
}

void data_digests_free(struct data_digests *known)
{
    for (struct digested_data *one = hash_first(&known->data); one; one = hash_next(one))
        free(one->pointers);
    for (struct unnamed_data *one = hash_first(&known->unnamed); one; one = hash_next(one))
        unnamed_data_free(one);
    hash_free(&known->data);
    hash_free(&known->unnamed);
}
