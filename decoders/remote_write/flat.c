/* Decodes a Remote Write 2.0 body into flat arrays. Field numbers are those of request.proto. */
#include "decoders/remote_write/flat.h"

#include "decoders/remote_write/rules.h"
#include "decoders/remote_write/snappy.h"
#include "decoders/remote_write/wire.h"

enum { SLACK = 64 };
_Static_assert(SLACK >= (int)SNAPPY_SLACK && SLACK >= (int)WIRE_SLACK, "both stages run over");

/*
 * One block of several times the request's size usually holds it and all its arrays. Unlike many
 * smaller ones, glibc keeps such a block once it is freed, which saves faulting it in again.
 */
enum { FIRST_ARRAY_BYTES = 1024, GROWTH = 4, BLOCK_PER_RAW_BYTE = 6, LEAST_BLOCK = 32 << 10 };

/* On failure it reports the error, and leaves the items and their capacity as they were. */
__attribute__((cold)) static void *grow(struct arena *arena, void *items, size_t *capacity,
                                        size_t needed, size_t size, struct wire_source *source,
                                        const uint8_t *field)
{
    if (needed * size > RW_MAX_ARRAY_BYTES)
        wire_report(source, RW_TOO_MANY, field);
    if (source->error.cause != RW_OK)
        return items;
    size_t bytes = FIRST_ARRAY_BYTES;
    while (bytes < needed * size)
        bytes *= GROWTH;
    void *grown = arena_alloc(arena, bytes);
    if (!grown) {
        wire_report(source, RW_NO_MEMORY, field);
        return items;
    }
    if (items)
        memcpy(grown, items, *capacity * size);
    *capacity = bytes / size;
    return grown;
}

#define HAS_ROOM(array, extra) ((array).count + (extra) <= (array).capacity)
/* Makes room for `extra` more items, or reports an error at the cursor and is false. */
#define RESERVE(request, array, extra, wire)                                                       \
    (LIKELY(HAS_ROOM(array, extra)) ||                                                             \
     ((array).items =                                                                              \
          grow(&(request)->arena, (array).items, &(array).capacity, (array).count + (extra),       \
               sizeof *(array).items, (wire).source, (wire).field),                                \
      HAS_ROOM(array, extra)))
#define PUSH(array) (&(array).items[(array).count++])

static struct flat_range range_from(size_t first)
{
    return (struct flat_range){.first = (uint32_t)first};
}

static void range_end(struct flat_range *range, size_t end)
{
    range->count = (uint32_t)end - range->first;
}

/* Returns the largest. */
WIRE_INLINE uint32_t read_refs(struct wire run, struct flat_request *request, flat_refs *refs)
{
    if (wire_left(&run) == 0 || !RESERVE(request, *refs, wire_left(&run), run))
        return 0;
    uint32_t largest = 0, *next = refs->items + refs->count;
    while (wire_more(&run)) {
        uint32_t ref = (uint32_t)wire_varint(&run);
        largest = rw_larger(largest, ref);
        *next++ = ref;
    }
    refs->count = (size_t)(next - refs->items);
    return largest;
}

WIRE_INLINE void read_doubles(struct wire run, struct flat_request *request, flat_doubles *doubles)
{
    while (wire_more(&run) && RESERVE(request, *doubles, 1, run))
        *PUSH(*doubles) = wire_double(&run);
}

WIRE_INLINE void read_deltas(struct wire run, struct flat_request *request, int side)
{
    while (wire_more(&run) && RESERVE(request, request->deltas[side], 1, run))
        *PUSH(request->deltas[side]) = wire_unzigzag(wire_varint(&run));
}

WIRE_INLINE void read_span(struct wire wire, struct flat_request *request, int side)
{
    struct flat_span span = {0};
    while (wire_next(&wire)) {
        if (wire.tag == TAG(1, VARINT))
            span.offset = (int32_t)wire_unzigzag((uint32_t)wire_varint(&wire));
        else if (wire.tag == TAG(2, VARINT))
            span.length = (uint32_t)wire_varint(&wire);
        else
            wire_skip(&wire);
    }
    if (RESERVE(request, request->spans[side], 1, wire))
        *PUSH(request->spans[side]) = span;
}

/* Reads the field if it is one of a histogram's lists, and says whether it was. */
WIRE_INLINE bool read_histogram_list(struct wire *wire, struct flat_request *request)
{
    int side = wire->tag >> 3 >= 11 ? POSITIVE : NEGATIVE;
    switch (wire->tag) {
    case TAG(8, DELIMITED):
    case TAG(11, DELIMITED):
        read_span(wire_content(wire), request, side);
        return true;
    case TAG(9, DELIMITED):
    case TAG(9, VARINT):
    case TAG(12, DELIMITED):
    case TAG(12, VARINT):
        read_deltas(wire_values(wire), request, side);
        return true;
    case TAG(10, DELIMITED):
    case TAG(10, FIXED64):
    case TAG(13, DELIMITED):
    case TAG(13, FIXED64):
        read_doubles(wire_values(wire), request, &request->counts[side]);
        return true;
    case TAG(16, DELIMITED):
    case TAG(16, FIXED64):
        read_doubles(wire_values(wire), request, &request->custom_values);
        return true;
    default:
        return false;
    }
}

WIRE_INLINE void read_histogram_scalar(struct wire *wire, struct flat_histogram *histogram)
{
    switch (wire->tag) {
    case TAG(1, VARINT):
        histogram->count.integer = wire_varint(wire);
        histogram->count_is_real = false;
        break;
    case TAG(2, FIXED64):
        histogram->count.real = wire_double(wire);
        histogram->count_is_real = true;
        break;
    case TAG(3, FIXED64):
        histogram->sum = wire_double(wire);
        break;
    case TAG(4, VARINT):
        histogram->schema = (int32_t)wire_unzigzag((uint32_t)wire_varint(wire));
        break;
    case TAG(5, FIXED64):
        histogram->zero_threshold = wire_double(wire);
        break;
    case TAG(6, VARINT):
        histogram->zero_count.integer = wire_varint(wire);
        histogram->zero_count_is_real = false;
        break;
    case TAG(7, FIXED64):
        histogram->zero_count.real = wire_double(wire);
        histogram->zero_count_is_real = true;
        break;
    case TAG(14, VARINT):
        histogram->reset_hint = (int32_t)wire_varint(wire);
        break;
    case TAG(15, VARINT):
        histogram->timestamp = (int64_t)wire_wide_varint(wire);
        break;
    case TAG(17, VARINT):
        histogram->start_timestamp = (int64_t)wire_wide_varint(wire);
        break;
    default:
        wire_skip(wire);
    }
}

WIRE_INLINE void read_histogram(struct wire wire, struct flat_request *request)
{
    if (!RESERVE(request, request->histograms, 1, wire))
        return;
    struct flat_histogram *histogram = PUSH(request->histograms);
    *histogram = (struct flat_histogram){.custom_values = range_from(request->custom_values.count)};
    for (int side = 0; side < SIDES; side++) {
        histogram->spans[side] = range_from(request->spans[side].count);
        histogram->deltas[side] = range_from(request->deltas[side].count);
        histogram->counts[side] = range_from(request->counts[side].count);
    }
    while (wire_next(&wire))
        if (!read_histogram_list(&wire, request))
            read_histogram_scalar(&wire, histogram);
    range_end(&histogram->custom_values, request->custom_values.count);
    for (int side = 0; side < SIDES; side++) {
        range_end(&histogram->spans[side], request->spans[side].count);
        range_end(&histogram->deltas[side], request->deltas[side].count);
        range_end(&histogram->counts[side], request->counts[side].count);
    }
}

WIRE_INLINE void read_sample(struct wire wire, struct flat_request *request)
{
    if (!RESERVE(request, request->samples, 1, wire))
        return;
    struct flat_sample *sample = PUSH(request->samples);
    *sample = (struct flat_sample){0};
    while (wire_next(&wire)) {
        if (wire.tag == TAG(1, FIXED64))
            sample->value = wire_double(&wire);
        else if (wire.tag == TAG(2, VARINT))
            sample->timestamp = (int64_t)wire_wide_varint(&wire);
        else if (wire.tag == TAG(3, VARINT))
            sample->start_timestamp = (int64_t)wire_wide_varint(&wire);
        else
            wire_skip(&wire);
    }
}

/* Returns its largest ref. */
WIRE_INLINE uint32_t read_exemplar(struct wire wire, struct flat_request *request, bool *odd_refs)
{
    if (!RESERVE(request, request->exemplars, 1, wire))
        return 0;
    struct flat_exemplar *exemplar = PUSH(request->exemplars);
    *exemplar = (struct flat_exemplar){.exemplar_refs = range_from(request->exemplar_refs.count)};
    uint32_t largest = 0;
    while (wire_next(&wire)) {
        if (wire.tag == TAG(1, DELIMITED) || wire.tag == TAG(1, VARINT))
            largest =
                rw_larger(largest, read_refs(wire_values(&wire), request, &request->exemplar_refs));
        else if (wire.tag == TAG(2, FIXED64))
            exemplar->value = wire_double(&wire);
        else if (wire.tag == TAG(3, VARINT))
            exemplar->timestamp = (int64_t)wire_wide_varint(&wire);
        else
            wire_skip(&wire);
    }
    range_end(&exemplar->exemplar_refs, request->exemplar_refs.count);
    if (exemplar->exemplar_refs.count % 2)
        *odd_refs = true;
    return largest;
}

/* Several records merge. */
WIRE_INLINE void read_metadata(struct wire wire, struct flat_metadata *metadata)
{
    while (wire_next(&wire)) {
        if (wire.tag == TAG(1, VARINT))
            metadata->type = (int32_t)wire_varint(&wire);
        else if (wire.tag == TAG(3, VARINT))
            metadata->help_ref = (uint32_t)wire_varint(&wire);
        else if (wire.tag == TAG(4, VARINT))
            metadata->unit_ref = (uint32_t)wire_varint(&wire);
        else
            wire_skip(&wire);
    }
}

/* Returns its largest ref. */
WIRE_INLINE uint32_t read_series(struct wire wire, struct flat_request *request)
{
    if (!RESERVE(request, request->series, 1, wire))
        return 0;
    struct flat_series *series = PUSH(request->series);
    *series = (struct flat_series){
        .label_refs = range_from(request->label_refs.count),
        .samples = range_from(request->samples.count),
        .histograms = range_from(request->histograms.count),
        .exemplars = range_from(request->exemplars.count),
    };
    const uint8_t *start = wire.field;
    uint32_t largest = 0;
    bool odd_refs = false;
    while (wire_next(&wire)) {
        if (wire.tag == TAG(1, DELIMITED) || wire.tag == TAG(1, VARINT))
            largest =
                rw_larger(largest, read_refs(wire_values(&wire), request, &request->label_refs));
        else if (wire.tag == TAG(2, DELIMITED))
            read_sample(wire_content(&wire), request);
        else if (wire.tag == TAG(5, DELIMITED))
            read_metadata(wire_content(&wire), &series->metadata);
        else if (wire.tag == TAG(4, DELIMITED))
            largest = rw_larger(largest, read_exemplar(wire_content(&wire), request, &odd_refs));
        else if (wire.tag == TAG(3, DELIMITED))
            read_histogram(wire_content(&wire), request);
        else
            wire_skip(&wire);
    }
    range_end(&series->label_refs, request->label_refs.count);
    range_end(&series->samples, request->samples.count);
    range_end(&series->histograms, request->histograms.count);
    range_end(&series->exemplars, request->exemplars.count);

    enum rw_cause cause = rw_check_series((struct rw_series_shape){
        series->label_refs.count, series->samples.count, series->histograms.count, odd_refs});
    if (cause != RW_OK)
        wire_report(wire.source, cause, start);
    return rw_larger(largest, rw_larger(series->metadata.help_ref, series->metadata.unit_ref));
}

/* Looks at whole blocks, into what follows the text, so it may say no in vain. */
WIRE_INLINE bool surely_ascii(struct wire text)
{
    uint64_t bits = 0;
    do {
#pragma GCC unroll 4
        for (int word = 0; word < 4; word++)
            bits |= wire_fixed64(&text);
    } while (text.at < text.end);
    return !(bits & 0x8080808080808080);
}

WIRE_INLINE void read_symbol(struct wire text, struct flat_request *request)
{
    size_t index = request->symbols.count, size = wire_left(&text);
    if (UNLIKELY(index == 0 || !surely_ascii(text))) {
        enum rw_cause cause = rw_check_symbol(index, text.at, size);
        if (cause != RW_OK)
            wire_report(text.source, cause, text.field);
    }
    if (RESERVE(request, request->symbols, 1, text))
        *PUSH(request->symbols) =
            (struct flat_range){(uint32_t)(text.at - request->raw.items), (uint32_t)size};
}

static bool read_request(struct flat_request *request, struct rw_error *err)
{
    struct wire_source source = {.start = request->raw.items};
    struct wire wire = wire_over(&source, request->raw.count);
    /* Symbols may follow the series, so refs can be judged only at the end. */
    size_t symbols_needed = 0;
    const uint8_t *neediest = NULL;
    while (source.error.cause == RW_OK && wire_next(&wire)) {
        if (wire.tag == TAG(4, DELIMITED)) {
            read_symbol(wire_content(&wire), request);
        } else if (wire.tag == TAG(5, DELIMITED)) {
            size_t largest = read_series(wire_content(&wire), request);
            if (largest >= symbols_needed) {
                symbols_needed = largest + 1;
                neediest = wire.field;
            }
        } else {
            wire_skip(&wire);
        }
    }
    if (symbols_needed > request->symbols.count)
        wire_report(&source, RW_REF_OUT_OF_RANGE, neediest);
    *err = source.error;
    return source.error.cause == RW_OK;
}

static void empty_arrays(struct flat_request *request)
{
    request->symbols.count = request->series.count = request->samples.count = 0;
    request->exemplars.count = request->histograms.count = request->custom_values.count = 0;
    request->label_refs.count = request->exemplar_refs.count = 0;
    for (int side = 0; side < SIDES; side++)
        request->spans[side].count = request->deltas[side].count = request->counts[side].count = 0;
}

bool flat_request_decode(struct flat_request *request, const uint8_t *body, size_t size,
                         struct rw_error *err)
{
    struct snappy_block block;
    if (!snappy_block_read(&block, body, size, err))
        return false;
    if (request->raw.capacity < block.size + SLACK) {
        flat_request_free(request);
        request->arena.block_size = LEAST_BLOCK + BLOCK_PER_RAW_BYTE * block.size;
        request->raw.items = arena_alloc(&request->arena, block.size + SLACK);
        if (!request->raw.items)
            return rw_fail(err, RW_NO_MEMORY, 0);
        request->raw.capacity = block.size + SLACK;
    }
    if (!snappy_block_expand(&block, request->raw.items, err))
        return false;
    request->raw.count = block.size;
    memset(request->raw.items + block.size, 0, SLACK);
    empty_arrays(request);
    return read_request(request, err);
}

void flat_request_free(struct flat_request *request)
{
    arena_free(&request->arena);
    *request = (struct flat_request){0};
}
