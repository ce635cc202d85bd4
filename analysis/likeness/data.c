/* Data without a symbol runs from where something points at it to the next such place. */
#include "analysis/likeness/data.h"

#include "base/memory.h"
#include "base/random.h"

#include <Zydis/Zydis.h>
#include <ctype.h>
#include <sys/param.h>

enum { RIP_RELATIVE = 5 }; /* ModRM's r/m, with mod 0 */

/* Of one file: each place where a piece of data may start or a section ends, in order. */
struct unnamed_starts {
    struct data_section *sections;
    size_t section_count;
    uint64_t *addresses;
    size_t count;
};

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

/* An entry of a jump table is the distance back to some code. Returns the size of those it took. */
static uint64_t take_jumps(struct digested_data *data, const uint8_t *bytes, uint64_t size)
{
    uint64_t done = 0;
    for (int32_t distance; done + sizeof distance <= size; done += sizeof distance) {
        memcpy(&distance, bytes + done, sizeof distance);
        uint64_t target = data->key.start + (uint64_t)distance;
        const struct segment *segment = object_segment_at(data->key.object, target);
        if (distance >= 0 || !segment || !segment->executable)
            break;
        data->digest = random_mix(data->digest, offset_in_function(data->key.object, target));
    }
    return done;
}

static void take_unnamed(struct digested_data *data, uint64_t end)
{
    uint64_t start = data->key.start;
    size_t available, length = 0;
    const uint8_t *bytes = object_bytes(data->key.object, start, &available);
    while (length < available && (isprint(bytes[length]) || isspace(bytes[length])))
        length++;
    /* The linker lets one string be the tail of another. */
    if (length < available && !bytes[length])
        end = MAX(end, start + length);
    /* __FILE__ holds the folder of the build, which is as little part of it as an address. */
    if (length && *bytes == '/')
        start += (uint64_t)((const uint8_t *)memrchr(bytes, '/', length) - bytes);
    else
        start += take_jumps(data, bytes, MIN(end - start, available));
    take_words(data, start, end);
}

static int order_addresses(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

static void add_start(struct unnamed_starts *starts, uint64_t address)
{
    *ARRAY_PUSH(starts->addresses, starts->count) = address;
}

/* It reads every function of the file, so it decodes no operands, and keeps no digest. */
static void add_mentions(struct unnamed_starts *starts, struct object *object,
                         const struct symbol *function)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
    size_t size;
    const uint8_t *code = object_bytes(object, function->start, &size);
    size = MIN(size, function->end - function->start);
    bool fixed = !object_is_movable(object);
    ZydisDecodedInstruction one;
    for (size_t done = 0; done < size && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(
                                             &decoder, NULL, code + done, size - done, &one));) {
        done += one.length;
        uint64_t displacement = (uint64_t)one.raw.disp.value, immediate = one.raw.imm[0].value.u;
        if (one.raw.disp.size && one.raw.modrm.mod == 0 && one.raw.modrm.rm == RIP_RELATIVE)
            add_start(starts, function->start + done + displacement);
        else if (fixed && object_spans(object, displacement))
            add_start(starts, displacement);
        if (fixed && !one.raw.imm[0].is_relative && object_spans(object, immediate))
            add_start(starts, immediate);
    }
}

static void find_starts(struct unnamed_starts *starts, struct object *object)
{
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count; i++)
        add_mentions(starts, object, &symbols[i]);
    const struct variable *variables = object_variables(object, &count);
    for (size_t i = 0; i < count; i++)
        add_start(starts, variables[i].start);
    starts->sections = object_data_sections(object, &starts->section_count);
    for (size_t i = 0; i < starts->section_count; i++) {
        const struct data_section *section = &starts->sections[i];
        uint64_t target, end = section->address + section->size;
        for (uint64_t at = roundup(section->address, sizeof target);
             at < end && object_segment_at(object, at); at += sizeof target)
            if (object_pointer_at(object, at, &target))
                add_start(starts, target);
        add_start(starts, end);
    }
    ARRAY_SORT(starts->addresses, starts->count, order_addresses);
}

/* 0 if the address is not in the program's own data. A stripped file is compared as a whole. */
static uint64_t unnamed_end(struct data_digests *known, struct function_digests *digests,
                            struct object *object, uint64_t address)
{
    if (object_is_stripped(object) || !strings_has(&digests->exporters, object_path(object)))
        return 0;
    struct unnamed_starts *starts =
        hash_get(&known->unnamed_starts, &object, sizeof(void *), sizeof *starts);
    if (!starts->count)
        find_starts(starts, object);
    bool inside = false;
    for (size_t i = 0; i < starts->section_count; i++)
        inside |= address - starts->sections[i].address < starts->sections[i].size;
    if (!inside)
        return 0;
    const uint64_t *last =
        last_at_or_below(starts->addresses, starts->count, sizeof *last, 0, address);
    return last ? last[1] : starts->addresses[0];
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
    uint64_t end = symbol ? symbol->end : unnamed_end(known, digests, object, address);
    struct function_key key = {object, symbol ? symbol->start : address};
    if (!end || !find_or_add(known, key, &data))
        return data;
    if (symbol) {
        *data = (struct digested_data){key, symbol->writable, symbol->copied,
                                       .digest = end - key.start};
        take_words(data, key.start, end);
    } else {
        take_unnamed(data, end);
    }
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
    for (struct unnamed_starts *one = hash_first(&known->unnamed_starts); one;
         one = hash_next(one)) {
        free(one->sections);
        free(one->addresses);
    }
    hash_free(&known->data);
    hash_free(&known->unnamed_starts);
}
