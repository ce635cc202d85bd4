/* A constant runs from where something points at it to the next such place. */
#include "analysis/likeness/unnamed.h"

#include "base/memory.h"

#include <Zydis/Zydis.h>
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

enum {
    RIP_RELATIVE = 5, /* ModRM's r/m, with mod 0 */
    DISTANCE_BYTES = sizeof(int32_t),
};

/* -1 if the file has none there. */
static int byte_at(const struct object *object, uint64_t address)
{
    size_t available;
    const uint8_t *bytes = object_bytes(object, address, &available);
    return bytes ? *bytes : -1;
}

static bool is_text(int byte)
{
    enum { LAST_OF_UTF_8 = 0xf4 };
    return isspace(byte) || (byte >= ' ' && byte <= LAST_OF_UTF_8);
}

size_t text_length_at(const struct object *object, uint64_t address)
{
    size_t available, length = 0;
    const uint8_t *bytes = object_bytes(object, address, &available);
    while (length < available && is_text(bytes[length]))
        length++;
    return length < available && !bytes[length] ? length : 0;
}

uint64_t distance_target(const struct object *object, uint64_t table, size_t index)
{
    size_t available;
    int32_t distance = 0;
    const uint8_t *bytes = object_bytes(object, table + index * DISTANCE_BYTES, &available);
    if (available >= sizeof distance)
        memcpy(&distance, bytes, sizeof distance);
    return table + (uint64_t)distance;
}

/* A case that cannot happen leads to its function's end. */
const struct symbol *jump_target_function(struct object *object, uint64_t address)
{
    const struct symbol *symbol = object_symbol_at(object, address);
    return symbol ? symbol : object_symbol_at(object, address - 1);
}

/* Plain numbers may lead into text too, but seldom to its start. Only zeroes may follow a table. */
size_t distances_in(struct object *object, struct address_range range)
{
    size_t count = 0, sure = 0;
    for (size_t i = 0; i < (range.end - range.start) / DISTANCE_BYTES; i++) {
        uint64_t target = distance_target(object, range.start, i);
        if (target == range.start && count)
            continue;
        bool is_code = jump_target_function(object, target) != NULL;
        if (count < i || !(is_code || is_text(byte_at(object, target))))
            return 0;
        count++;
        sure += is_code || byte_at(object, target - 1) == 0;
    }
    return count > 1 && 2 * sure > count ? count : 0;
}

static void add_start(struct unnamed_data *data, uint64_t address)
{
    *ARRAY_PUSH(data->starts, data->start_count) = address;
}

/* It reads every function of the file, so it decodes no operands. */
static void add_mentions(struct unnamed_data *data, struct object *object,
                         const struct symbol *function)
{
    ZydisDecoder decoder;
    ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
    ZydisDecoderEnableMode(&decoder, ZYDIS_DECODER_MODE_MINIMAL, true);
    size_t size, done = 0;
    const uint8_t *code = object_bytes(object, function->start, &size);
    size = MIN(size, function->end - function->start);
    bool fixed = !object_is_movable(object);
    ZydisDecodedInstruction one;
    while (done < size && ZYAN_SUCCESS(ZydisDecoderDecodeInstruction(&decoder, NULL, code + done,
                                                                     size - done, &one))) {
        done += one.length;
        uint64_t displacement = (uint64_t)one.raw.disp.value, immediate = one.raw.imm[0].value.u;
        if (one.raw.disp.size && one.raw.modrm.mod == 0 && one.raw.modrm.rm == RIP_RELATIVE)
            add_start(data, function->start + done + displacement);
        else if (fixed && object_spans(object, displacement))
            add_start(data, displacement);
        if (fixed && !one.raw.imm[0].is_relative && object_spans(object, immediate))
            add_start(data, immediate);
    }
}

static void add_pointees(struct unnamed_data *data, struct object *object,
                         const struct data_section *section)
{
    uint64_t target, end = section->address + section->size;
    for (uint64_t at = roundup(section->address, sizeof target);
         at < end && object_segment_at(object, at); at += sizeof target)
        if (object_pointer_at(object, at, &target))
            add_start(data, target);
    add_start(data, end);
}

static bool is_own_data(const struct unnamed_data *data, uint64_t address)
{
    bool inside = false;
    for (size_t i = 0; i < data->section_count; i++)
        inside |= address - data->sections[i].address < data->sections[i].size;
    return inside;
}

static int order_addresses(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* Strings that no address names: those of a table of distances, and those copied from their end. */
static void add_strings(struct unnamed_data *data, struct object *object)
{
    size_t known = data->start_count;
    for (size_t i = 0; i + 1 < known; i++) {
        struct address_range range = {data->starts[i], data->starts[i + 1]};
        if (range.start == range.end || !is_own_data(data, range.start))
            continue;
        const struct variable *variable = object_variable_at(object, range.start);
        range.end = variable ? variable->end : range.end;
        for (size_t left = distances_in(object, range); left; left--)
            add_start(data, distance_target(object, range.start, left - 1));
        uint64_t text = range.start;
        while (!variable && byte_at(object, range.start) == 0 &&
               is_text(byte_at(object, text - 1)) && !object_variable_at(object, text - 1))
            text--;
        if (bsearch(&text, data->starts, known, sizeof text, order_addresses))
            continue;
        add_start(data, text);
        *(uint64_t *)hash_add(&data->text_ends, &range.start, sizeof text, sizeof text) = text;
    }
}

static void find_starts(struct unnamed_data *data, struct object *object)
{
    size_t count;
    const struct symbol *symbols = object_symbols(object, &count);
    for (size_t i = 0; i < count; i++)
        add_mentions(data, object, &symbols[i]);
    const struct variable *variables = object_variables(object, &count);
    for (size_t i = 0; i < count; i++)
        add_start(data, variables[i].start);
    data->sections = object_data_sections(object, &data->section_count);
    for (size_t i = 0; i < data->section_count; i++)
        add_pointees(data, object, &data->sections[i]);
    add_start(data, 0);
    add_start(data, UINT64_MAX);
    ARRAY_SORT(data->starts, data->start_count, order_addresses);
    add_strings(data, object);
    ARRAY_SORT(data->starts, data->start_count, order_addresses);
}

struct address_range unnamed_at(struct unnamed_data *data, struct object *object, uint64_t address)
{
    if (!data->starts)
        find_starts(data, object);
    if (!is_own_data(data, address) || !object_segment_at(object, address))
        return (struct address_range){0};
    const uint64_t *text = hash_find(&data->text_ends, &address, sizeof address);
    if (text)
        return (struct address_range){*text, address};
    const uint64_t *last =
        last_at_or_below(data->starts, data->start_count - 1, sizeof *last, 0, address);
    return (struct address_range){address, last[1]};
}

void unnamed_data_free(struct unnamed_data *data)
{
    free(data->sections);
    free(data->starts);
    hash_free(&data->text_ends);
}
