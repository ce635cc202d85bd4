/*
 * The baseline decoder. Neither library says why it refuses an input, so after a refusal, and only
 * then, our own readers look for the cause.
 */
#include "decoders/remote_write/generated.h"

#include "decoders/remote_write/rules.h"
#include "decoders/remote_write/snappy.h"
#include "decoders/remote_write/wire.h"

#include <snappy-c.h>
#include <stdlib.h>

enum { SLACK = 64, MALLOC_OVERHEAD = 16, SYMBOLS_FIELD = 4, SERIES_FIELD = 5 };
_Static_assert(SLACK >= (int)SNAPPY_SLACK && SLACK >= (int)WIRE_SLACK, "both readers run over");

/* Two bytes on the wire can stand for two hundred in memory, so an unpacking has a budget. */
static void *allocate(void *spent, size_t size)
{
    *(size_t *)spent += size + MALLOC_OVERHEAD;
    return *(size_t *)spent > RW_MAX_GENERATED_BYTES ? NULL : malloc(size);
}

static void release(void *spent, void *memory)
{
    (void)spent;
    free(memory);
}

static pb_request *unpack_within_budget(const uint8_t *raw, size_t size, struct rw_error *err)
{
    size_t spent = 0;
    ProtobufCAllocator allocator = {allocate, release, &spent};
    pb_request *request = io__prometheus__write__v2__request__unpack(&allocator, size, raw);
    if (!request)
        rw_fail(err, spent > RW_MAX_GENERATED_BYTES ? RW_TOO_MANY : RW_NO_MEMORY, 0);
    return request;
}

static uint8_t *put_varint(uint8_t *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *out++ = (uint8_t)(value | 0x80);
    *out++ = (uint8_t)value;
    return out;
}

static enum wire_type wire_type_of(const ProtobufCFieldDescriptor *field)
{
    if (field->type == PROTOBUF_C_TYPE_MESSAGE || field->type == PROTOBUF_C_TYPE_BYTES)
        return DELIMITED;
    return field->type == PROTOBUF_C_TYPE_DOUBLE ? FIXED64 : VARINT;
}

static uint8_t *copy_known_fields(struct wire wire, const ProtobufCMessageDescriptor *message,
                                  uint8_t *out);

static uint8_t *copy_delimited(struct wire content, const ProtobufCFieldDescriptor *field,
                               uint8_t *out)
{
    /* The content can only shrink, so it is written behind room for its old length. */
    uint8_t *start = put_varint(out, wire_left(&content)), *end;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        end = copy_known_fields(content, field->descriptor, start);
    } else {
        end = mempcpy(start, content.at, wire_left(&content));
        while (field->type != PROTOBUF_C_TYPE_BYTES && wire_more(&content))
            wire_type_of(field) == FIXED64 ? wire_fixed64(&content) : wire_varint(&content);
    }
    size_t size = (size_t)(end - start);
    return (uint8_t *)memmove(put_varint(out, size), start, size) + size;
}

/*
 * Checks a message's encoding, and copies it without what is legal but beyond protobuf-c: groups,
 * known fields of another wire type, and tags or lengths padded past five bytes.
 */
static uint8_t *copy_known_fields(struct wire wire, const ProtobufCMessageDescriptor *message,
                                  uint8_t *out)
{
    while (wire.source->error.cause == RW_OK && wire_next(&wire)) {
        const ProtobufCFieldDescriptor *field =
            wire.tag > UINT32_MAX
                ? NULL
                : protobuf_c_message_descriptor_get_field(message, (unsigned)(wire.tag >> 3));
        enum wire_type type = wire.tag % 8;
        bool packed = field && field->label == PROTOBUF_C_LABEL_REPEATED && type == DELIMITED;
        if (!field || (type != wire_type_of(field) && !packed)) {
            wire_skip(&wire);
        } else if (type == DELIMITED) {
            out = copy_delimited(wire_content(&wire), field, put_varint(out, wire.tag));
        } else {
            struct wire value = wire_values(&wire);
            out = mempcpy(put_varint(out, wire.tag), value.at, wire_left(&value));
        }
    }
    return out;
}

static pb_request *unpack_known_fields(const uint8_t *raw, size_t size, struct rw_error *err)
{
    uint8_t *known = malloc(size + SLACK);
    if (!known) {
        rw_fail(err, RW_NO_MEMORY, 0);
        return NULL;
    }
    struct wire_source source = {.start = raw};
    uint8_t *end = copy_known_fields(wire_over(&source, size),
                                     &io__prometheus__write__v2__request__descriptor, known);
    *err = source.error;
    pb_request *request =
        err->cause == RW_OK ? unpack_within_budget(known, (size_t)(end - known), err) : NULL;
    free(known);
    return request;
}

/* A broken rule, and the element of the request that breaks it. */
struct breach {
    enum rw_cause cause;
    unsigned field;
    size_t index;
};

static uint32_t largest_of(const uint32_t *refs, size_t count)
{
    uint32_t largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = rw_larger(largest, refs[i]);
    return largest;
}

static enum rw_cause check_series(const pb_series *series, size_t symbols)
{
    struct rw_series_shape shape = {series->n_labels_refs, series->n_samples, series->n_histograms,
                                    false};
    uint32_t largest = largest_of(series->labels_refs, series->n_labels_refs);
    for (size_t i = 0; i < series->n_exemplars; i++) {
        const pb_exemplar *exemplar = series->exemplars[i];
        largest = rw_larger(largest, largest_of(exemplar->labels_refs, exemplar->n_labels_refs));
        if (exemplar->n_labels_refs % 2)
            shape.odd_exemplar_refs = true;
    }
    if (series->metadata)
        largest =
            rw_larger(largest, rw_larger(series->metadata->help_ref, series->metadata->unit_ref));
    enum rw_cause cause = rw_check_series(shape);
    return cause == RW_OK && largest >= symbols ? RW_REF_OUT_OF_RANGE : cause;
}

static struct breach check_rules(const pb_request *request)
{
    for (size_t i = 0; i < request->n_symbols; i++) {
        enum rw_cause cause = rw_check_symbol(i, request->symbols[i].data, request->symbols[i].len);
        if (cause != RW_OK)
            return (struct breach){cause, SYMBOLS_FIELD, i};
    }
    for (size_t i = 0; i < request->n_timeseries; i++) {
        enum rw_cause cause = check_series(request->timeseries[i], request->n_symbols);
        if (cause != RW_OK)
            return (struct breach){cause, SERIES_FIELD, i};
    }
    return (struct breach){.cause = RW_OK};
}

static size_t offset_of(struct breach breach, const uint8_t *raw, size_t size)
{
    struct wire_source source = {.start = raw};
    struct wire wire = wire_over(&source, size);
    while (wire_next(&wire) && (wire.tag != TAG(breach.field, DELIMITED) || breach.index-- > 0))
        wire_skip(&wire);
    return (size_t)(wire.field - raw);
}

static pb_request *unpack(const uint8_t *raw, size_t size, struct rw_error *err)
{
    pb_request *request = unpack_within_budget(raw, size, err);
    if (!request && err->cause != RW_TOO_MANY)
        request = unpack_known_fields(raw, size, err);
    if (!request)
        return NULL;
    struct breach breach = check_rules(request);
    if (breach.cause == RW_OK)
        return request;
    rw_fail(err, breach.cause, offset_of(breach, raw, size));
    pb_request_free(request);
    return NULL;
}

pb_request *pb_request_new(const uint8_t *body, size_t size, struct rw_error *err)
{
    struct snappy_block block;
    if (!snappy_block_read(&block, body, size, err))
        return NULL;
    uint8_t *raw = malloc(block.size + SLACK);
    if (!raw) {
        rw_fail(err, RW_NO_MEMORY, 0);
        return NULL;
    }
    pb_request *request = NULL;
    size_t raw_size = block.size;
    if (snappy_uncompress((const char *)body, size, (char *)raw, &raw_size) == SNAPPY_OK ||
        snappy_block_expand(&block, raw, err)) {
        memset(raw + block.size, 0, SLACK);
        request = unpack(raw, block.size, err);
    }
    free(raw);
    return request;
}

void pb_request_free(pb_request *request)
{
    if (request)
        io__prometheus__write__v2__request__free_unpacked(request, NULL);
}
