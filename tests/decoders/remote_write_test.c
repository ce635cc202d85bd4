/* The flat Remote Write decoder against protobuf-c, field by field, on random requests. */
#include "decoders/remote_write/flat.h"
#include "decoders/remote_write/generated.h"
#include "decoders/remote_write/wire.h"
#include "fixtures/fixtures.h"
#include "fixtures/random.h"
#include "tests/decoders/page_end.h"

#include <stdlib.h>

#define SAME_BITS(ours, theirs)                                                                    \
    assert_true(sizeof(ours) == sizeof(theirs) && same_bytes(&(ours), &(theirs), sizeof(ours)))

/* A range of a flat array holds the same as the list `name` of a generated message. */
#define SAME_LIST(array, range, message, name)                                                     \
    assert_true((range).count == (message)->n_##name &&                                            \
                ((range).count == 0 || same_bytes(&(array).items[(range).first], (message)->name,  \
                                                  (range).count * sizeof *(array).items)))

static bool same_bytes(const void *ours, const void *theirs, size_t size)
{
    return size == 0 || memcmp(ours, theirs, size) == 0;
}

static void same_spans(const struct flat_request *flat, const struct flat_histogram *histogram,
                       int side, pb_span *const *theirs, size_t count)
{
    assert_int_equal(histogram->spans[side].count, count);
    for (size_t i = 0; i < count; i++) {
        const struct flat_span *ours = &flat->spans[side].items[histogram->spans[side].first + i];
        SAME_BITS(ours->offset, theirs[i]->offset);
        SAME_BITS(ours->length, theirs[i]->length);
    }
}

static void same_histogram(const struct flat_request *flat, const struct flat_histogram *ours,
                           const pb_histogram *theirs)
{
    assert_int_equal(ours->count_is_real, theirs->count_case == 2);
    assert_int_equal(ours->zero_count_is_real, theirs->zero_count_case == 7);
    SAME_BITS(ours->count, theirs->count_int);
    SAME_BITS(ours->zero_count, theirs->zero_count_int);
    SAME_BITS(ours->sum, theirs->sum);
    SAME_BITS(ours->schema, theirs->schema);
    SAME_BITS(ours->zero_threshold, theirs->zero_threshold);
    SAME_BITS(ours->reset_hint, theirs->reset_hint);
    SAME_BITS(ours->timestamp, theirs->timestamp);
    SAME_BITS(ours->start_timestamp, theirs->start_timestamp);
    same_spans(flat, ours, NEGATIVE, theirs->negative_spans, theirs->n_negative_spans);
    same_spans(flat, ours, POSITIVE, theirs->positive_spans, theirs->n_positive_spans);
    SAME_LIST(flat->deltas[NEGATIVE], ours->deltas[NEGATIVE], theirs, negative_deltas);
    SAME_LIST(flat->deltas[POSITIVE], ours->deltas[POSITIVE], theirs, positive_deltas);
    SAME_LIST(flat->counts[NEGATIVE], ours->counts[NEGATIVE], theirs, negative_counts);
    SAME_LIST(flat->counts[POSITIVE], ours->counts[POSITIVE], theirs, positive_counts);
    SAME_LIST(flat->custom_values, ours->custom_values, theirs, custom_values);
}

static void same_series(const struct flat_request *flat, const struct flat_series *ours,
                        const pb_series *theirs)
{
    SAME_LIST(flat->label_refs, ours->label_refs, theirs, labels_refs);
    assert_int_equal(ours->metadata.type, theirs->metadata ? (int32_t)theirs->metadata->type : 0);
    assert_int_equal(ours->metadata.help_ref, theirs->metadata ? theirs->metadata->help_ref : 0);
    assert_int_equal(ours->metadata.unit_ref, theirs->metadata ? theirs->metadata->unit_ref : 0);
    assert_int_equal(ours->samples.count, theirs->n_samples);
    for (size_t i = 0; i < theirs->n_samples; i++) {
        const struct flat_sample *sample = &flat->samples.items[ours->samples.first + i];
        SAME_BITS(sample->value, theirs->samples[i]->value);
        SAME_BITS(sample->timestamp, theirs->samples[i]->timestamp);
        SAME_BITS(sample->start_timestamp, theirs->samples[i]->start_timestamp);
    }
    assert_int_equal(ours->exemplars.count, theirs->n_exemplars);
    for (size_t i = 0; i < theirs->n_exemplars; i++) {
        const struct flat_exemplar *exemplar = &flat->exemplars.items[ours->exemplars.first + i];
        SAME_LIST(flat->exemplar_refs, exemplar->exemplar_refs, theirs->exemplars[i], labels_refs);
        SAME_BITS(exemplar->value, theirs->exemplars[i]->value);
        SAME_BITS(exemplar->timestamp, theirs->exemplars[i]->timestamp);
    }
    assert_int_equal(ours->histograms.count, theirs->n_histograms);
    for (size_t i = 0; i < theirs->n_histograms; i++)
        same_histogram(flat, &flat->histograms.items[ours->histograms.first + i],
                       theirs->histograms[i]);
}

static void same_request(const struct flat_request *flat, const pb_request *theirs)
{
    assert_int_equal(flat->symbols.count, theirs->n_symbols);
    for (size_t i = 0; i < theirs->n_symbols; i++) {
        struct flat_range symbol = flat->symbols.items[i];
        assert_int_equal(symbol.count, theirs->symbols[i].len);
        assert_true(
            same_bytes(flat->raw.items + symbol.first, theirs->symbols[i].data, symbol.count));
    }
    assert_int_equal(flat->series.count, theirs->n_timeseries);
    for (size_t i = 0; i < theirs->n_timeseries; i++)
        same_series(flat, &flat->series.items[i], theirs->timeseries[i]);
}

/* Frees the body. Returns whether the flat decoder accepts it. */
static bool decode_both(struct flat_request *flat, struct bytes body)
{
    const uint8_t *in = page_end_copy(body.data, body.size);
    struct rw_error ours = {RW_OK, 0}, theirs = {RW_OK, 0};
    bool accepted = flat_request_decode(flat, in, body.size, &ours);
    pb_request *request = pb_request_new(in, body.size, &theirs);
    assert_int_not_equal(theirs.cause, RW_NO_MEMORY);
    if (accepted) {
        assert_int_equal(theirs.cause, RW_OK);
        same_request(flat, request);
    } else if (request) {
        /* protobuf-c takes any field number that it does not know for a valid one. */
        assert_int_equal(ours.cause, RW_BAD_FIELD_NUMBER);
    }
    pb_request_free(request);
    free(body.data);
    return accepted;
}

/* Writes valid requests in every encoding that protobuf allows. */
struct writer {
    struct random random;
    size_t symbols;
    /* Also writes what protobuf-c cannot read by itself. */
    bool exotic;
};

static uint64_t below(struct writer *writer, uint64_t limit)
{
    return random_below(&writer->random, limit);
}

static void put_padded(struct writer *writer, struct bytes *out, uint64_t value)
{
    size_t start = out->size;
    bytes_put_varint(out, value);
    size_t width = below(writer, 16) ? 0 : 1 + below(writer, writer->exotic ? 10 : 5);
    while (out->size - start < width) {
        out->data[out->size - 1] |= 0x80;
        *bytes_extend(out, 1) = 0;
    }
}

static void put_delimited(struct writer *writer, struct bytes *out, uint64_t number,
                          struct bytes content)
{
    put_padded(writer, out, TAG(number, DELIMITED));
    put_padded(writer, out, content.size);
    bytes_put(out, content.data, content.size);
    free(content.data);
}

static void put_unknown(struct writer *writer, struct bytes *out)
{
    uint64_t number = below(writer, 2) ? 18 + below(writer, 30) : (1 << 29) - 1;
    uint64_t bits = random_next(&writer->random), kind = below(writer, writer->exotic ? 6 : 4);
    if (kind == 0) {
        bytes_put_number_field(out, (unsigned)number, bits);
    } else if (kind == 1) {
        put_delimited(writer, out, number, (struct bytes){0});
    } else if (kind == 2) {
        bytes_put_double_field(out, (unsigned)number, 1.5);
    } else if (kind == 3 || kind == 4) {
        /* No known field has this wire type. */
        put_padded(writer, out, TAG(kind == 3 ? number : 1 + below(writer, 17), FIXED32));
        bytes_put(out, &bits, 4);
    } else {
        put_padded(writer, out, TAG(number, START_GROUP));
        put_unknown(writer, out);
        put_padded(writer, out, TAG(number, END_GROUP));
    }
}

static void put_scalar(struct writer *writer, struct bytes *out,
                       const ProtobufCFieldDescriptor *field)
{
    uint64_t bits = random_next(&writer->random);
    if (field->type == PROTOBUF_C_TYPE_DOUBLE)
        bytes_put(out, &bits, sizeof bits);
    else if (strstr(field->name, "_ref"))
        put_padded(writer, out, bits % writer->symbols);
    else
        put_padded(writer, out, bits >> below(writer, 64));
}

static struct bytes any_message(struct writer *writer, const ProtobufCMessageDescriptor *message);

/* Repeated scalars come in pairs, as refs must. */
static void put_field(struct writer *writer, struct bytes *out,
                      const ProtobufCFieldDescriptor *field)
{
    bool repeated = field->label == PROTOBUF_C_LABEL_REPEATED;
    if (field->type == PROTOBUF_C_TYPE_MESSAGE) {
        put_delimited(writer, out, field->id, any_message(writer, field->descriptor));
    } else if (repeated && below(writer, 4)) {
        struct bytes run = {0};
        for (uint64_t left = 2 + 2 * below(writer, 16); left; left--)
            put_scalar(writer, &run, field);
        put_delimited(writer, out, field->id, run);
    } else {
        for (int left = repeated ? 2 : 1; left; left--) {
            put_padded(writer, out,
                       TAG(field->id, field->type == PROTOBUF_C_TYPE_DOUBLE ? FIXED64 : VARINT));
            put_scalar(writer, out, field);
        }
    }
}

static struct bytes any_message(struct writer *writer, const ProtobufCMessageDescriptor *message)
{
    enum { LABELS, SAMPLES, HISTOGRAMS };
    bool series = message == &io__prometheus__write__v2__time_series__descriptor;
    uint64_t points = SAMPLES + below(writer, 2);
    struct bytes out = {0};
    for (uint64_t left = below(writer, 2 * message->n_fields); left; left--) {
        uint64_t index = below(writer, message->n_fields + 1);
        if (series && (index == SAMPLES || index == HISTOGRAMS))
            index = points;
        if (index == message->n_fields)
            put_unknown(writer, &out);
        else
            put_field(writer, &out, &message->fields[index]);
    }
    if (series) {
        put_field(writer, &out, &message->fields[points]);
        put_field(writer, &out, &message->fields[LABELS]);
    }
    return out;
}

static struct bytes any_symbol(struct writer *writer)
{
    static const char *const wide[] = {"é", "€", "\xf4\x8f\xbf\xbf"};
    struct bytes text = {0};
    for (uint64_t left = below(writer, below(writer, 8) ? 6 : 150); left; left--) {
        const char *letter = wide[below(writer, 3)];
        if (below(writer, 40))
            *bytes_extend(&text, 1) = (uint8_t)below(writer, 0x80);
        else
            bytes_put(&text, letter, strlen(letter));
    }
    return text;
}

static struct bytes any_request(uint64_t seed)
{
    struct writer writer = {.random = {seed}, .exotic = seed % 4 == 0};
    writer.symbols = 1 + below(&writer, seed % 200 == 1 ? 40000 : seed % 5 ? 10 : 300);
    struct bytes out = {0};
    size_t symbols = 0, series = below(&writer, 6);
    while (symbols < writer.symbols || series) {
        if (below(&writer, writer.symbols - symbols + series) < series) {
            put_field(&writer, &out, &io__prometheus__write__v2__request__descriptor.fields[1]);
            series--;
        } else {
            put_delimited(&writer, &out, 4, symbols++ ? any_symbol(&writer) : (struct bytes){0});
        }
        if (below(&writer, 20) == 0)
            put_unknown(&writer, &out);
    }
    return out;
}

TEST(both_read_the_same_from_valid_requests_into_reused_buffers)
{
    struct flat_request flat = {0};
    for (uint64_t seed = 0; seed < 1500; seed++) {
        struct bytes raw = any_request(seed);
        assert_true(decode_both(&flat, bytes_compressed(&raw)));
        free(raw.data);
    }
    flat_request_free(&flat);
}

TEST(both_give_the_same_verdict_on_damaged_requests)
{
    enum { ROUNDS = 6000 };
    size_t accepted = 0;
    for (uint64_t seed = 0; seed < ROUNDS; seed++) {
        struct random random = {~seed};
        struct bytes raw = any_request(seed);
        if (seed % 7 == 0)
            raw.size = random_below(&random, raw.size);
        else
            raw.data[random_below(&random, raw.size)] ^= (uint8_t)(1 + random_below(&random, 255));
        struct flat_request flat = {0};
        accepted += decode_both(&flat, bytes_compressed(&raw));
        flat_request_free(&flat);
        free(raw.data);
    }
    assert_in_range(accepted, ROUNDS / 10, ROUNDS - ROUNDS / 10);
}

TEST(both_read_the_same_from_the_fixtures)
{
    struct flat_request flat = {0};
    for (enum fixture_kind kind = FIXTURE_TYPICAL; kind <= FIXTURE_HARD; kind++) {
        assert_true(decode_both(&flat, remote_write_fixture.generate(2000, kind, FIXTURE_SEED)));
        assert_int_equal(flat.series.count, 2000);
    }
    flat_request_free(&flat);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_read_the_same_from_valid_requests_into_reused_buffers),
        cmocka_unit_test(both_give_the_same_verdict_on_damaged_requests),
        cmocka_unit_test(both_read_the_same_from_the_fixtures),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
