/* Digests all the data and all the functions of the files that only one side loads. */
#include "runner/ab/same_program.h"

#include "base/memory.h"
#include "base/random.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

struct file_data {
    struct function_digests *digests;
    struct object *object;
    struct data_section *sections;
    size_t count;
};

/* What a word points at. A number that only looks like an address stays unlike any other. */
static uint64_t pointee_of(const struct file_data *file, uint64_t word)
{
    const struct segment *segment = object_segment_at(file->object, word);
    if (segment && segment->executable)
        return function_digests_at(file->digests, file->object, word);
    for (size_t i = file->count; i > 0; i--)
        if (word >= file->sections[i - 1].address)
            return random_mix(i, word - file->sections[i - 1].address);
    return word;
}

/* An entry of a jump table is the distance back to some code. */
static uint32_t without_jump(const struct data_section *section, uint64_t at, uint32_t half)
{
    uint64_t back = -(uint64_t)(int64_t)(int32_t)half;
    return back > at - section->address && back < at ? 0 : half;
}

static uint64_t section_digest(const struct file_data *file, const struct data_section *section)
{
    size_t available = 0;
    const uint8_t *bytes = object_bytes(file->object, section->address, &available);
    bool has_addresses = section->writable || !object_is_movable(file->object);
    uint64_t digest = 0, size = bytes ? MIN(section->size, available) : 0;
    for (uint64_t done = 0; done < size; done += sizeof digest) {
        uint64_t word = 0, at = section->address + done;
        memcpy(&word, bytes + done, MIN(sizeof word, size - done));
        if (has_addresses && object_spans(file->object, word))
            word = pointee_of(file, word);
        else if (!section->writable)
            word = without_jump(section, at, (uint32_t)word) |
                   (uint64_t)without_jump(section, at + 4, (uint32_t)(word >> 32)) << 32;
        digest = random_mix(digest, word);
    }
    return digest;
}

static uint64_t data_digest(struct function_digests *digests, struct object *object)
{
    struct file_data file = {.digests = digests, .object = object};
    uint64_t digest = 0;
    file.sections = object_data_sections(object, &file.count);
    for (size_t i = 0; i < file.count; i++)
        digest = random_mix(digest, section_digest(&file, &file.sections[i]));
    free(file.sections);
    return digest;
}

static void add_functions(struct function_digests *digests, struct object *object,
                          struct hash *functions)
{
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count; i++) {
        uint64_t digest = function_digests_at(digests, object, symbols[i].start);
        hash_get(functions, &digest, sizeof digest, 1);
    }
}

/* The files that only this side loads, for the caller to free. One that cannot be read is NULL. */
static struct object **own_files(const struct loaded loaded[SIDES], int side,
                                 struct function_digests *digests, size_t *count)
{
    const struct loaded *own = &loaded[side];
    struct object **files = NULL;
    *count = 0;
    for (size_t i = 0; i < own->paths.count; i++)
        if (!strings_has(&loaded[!side].ids, own->ids.items[i]))
            *ARRAY_PUSH(files, *count) =
                binaries_open(&digests->binaries, own->paths.items[i], IGNORE_ERROR);
    return files;
}

/* Adds to whichever of `data` and `functions` is not NULL. */
static bool add_files(const struct loaded loaded[SIDES], int side, struct function_digests *digests,
                      uint64_t *data, struct hash *functions)
{
    size_t count, i = 0;
    struct object **files = own_files(loaded, side, digests, &count);
    for (; i < count && files[i] && !object_is_stripped(files[i]); i++) {
        if (data)
            *data += data_digest(digests, files[i]);
        if (functions)
            add_functions(digests, files[i], functions);
    }
    free(files);
    return i == count;
}

static bool has_all(const struct hash *whole, const struct hash *part)
{
    for (const void *one = hash_first(part); one; one = hash_next(one))
        if (!hash_find(whole, hash_key(one), hash_key_size(one)))
            return false;
    return true;
}

/* The data comes first, by itself: it is quick to read, and usually tells the programs apart. */
bool same_program(const struct loaded loaded[SIDES], struct function_digests digests[SIDES])
{
    struct hash functions[SIDES] = {0};
    uint64_t data[SIDES] = {0};
    bool same = true;
    for (int side = OLD; same && side < SIDES; side++)
        same = add_files(loaded, side, &digests[side], &data[side], NULL);
    same &= data[OLD] == data[NEW];
    for (int side = OLD; same && side < SIDES; side++)
        same = add_files(loaded, side, &digests[side], NULL, &functions[side]);
    same &= has_all(&functions[OLD], &functions[NEW]) || has_all(&functions[NEW], &functions[OLD]);
    hash_free(&functions[OLD]);
    hash_free(&functions[NEW]);
    return same;
}

bool same_stripped_data(const struct loaded loaded[SIDES], struct function_digests digests[SIDES])
{
    uint64_t data[SIDES] = {0};
    for (int side = OLD; side < SIDES; side++) {
        size_t count;
        struct object **files = own_files(loaded, side, &digests[side], &count);
        for (size_t i = 0; i < count; i++)
            if (files[i] && object_is_stripped(files[i]))
                data[side] += data_digest(&digests[side], files[i]);
        free(files);
    }
    return data[OLD] == data[NEW];
}
