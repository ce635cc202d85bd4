/* The varint decoders, against known values and against each other. */
#include "decoders/varints/varints.h"
#include "fixtures/fixtures.h"
#include "fixtures/random.h"
#include "tests/decoders/page_end.h"

#include <stdlib.h>

/* Decodes with each decoder, checks that they agree, and gives the result and the values. */
static struct varints_result decode(const void *data, size_t size, size_t capacity,
                                    const uint64_t **values)
{
    static uint8_t *plain_region, *other_region;
    const uint8_t *in = page_end_copy(data, size);
    uint64_t *plain = page_end(&plain_region, capacity * sizeof *plain);
    struct varints_result expected = varints_loop(in, size, plain, capacity);

    varints_decoder *others[] = {varints_unrolled, varints_simd};
    for (size_t i = 0; i < 2; i++) {
        uint64_t *out = page_end(&other_region, capacity * sizeof *out);
        memset(out, 0xa5, capacity * sizeof *out);
        struct varints_result result = others[i](in, size, out, capacity);
        assert_int_equal(result.status, expected.status);
        assert_int_equal(result.count, expected.count);
        assert_int_equal(result.offset, expected.offset);
        assert_true(memcmp(out, plain, expected.count * sizeof *out) == 0);
    }
    if (values)
        *values = plain;
    return expected;
}

static void expect(struct varints_result result, enum varints_status status, size_t count,
                   size_t offset)
{
    assert_int_equal(result.status, status);
    assert_int_equal(result.count, count);
    assert_int_equal(result.offset, offset);
}

TEST(values_around_each_power_of_two_come_back)
{
    uint64_t written[3 * 64];
    struct bytes stream = {0};
    for (size_t i = 0; i < 3 * 64; i++) {
        written[i] = (UINT64_C(2) << i / 3) + i % 3 - 1;
        bytes_put_varint(&stream, written[i]);
    }
    const uint64_t *values;
    expect(decode(stream.data, stream.size, 3 * 64, &values), VARINTS_OK, 3 * 64, stream.size);
    assert_memory_equal(values, written, sizeof written);
    free(stream.data);
}

TEST(padded_values_and_empty_input_are_accepted)
{
    const uint64_t *values;
    expect(decode("\x81\x80\x00\xac\x02", 5, 2, &values), VARINTS_OK, 2, 5);
    assert_int_equal(values[0], 1);
    assert_int_equal(values[1], 300);
    expect(decode("", 0, 0, NULL), VARINTS_OK, 0, 0);
}

TEST(each_error_says_where_its_value_starts)
{
    expect(decode("\x01\x02\x03", 3, 2, NULL), VARINTS_SHORT_DESTINATION, 2, 2);
    expect(decode("\x81\x01\x80\x80", 4, 9, NULL), VARINTS_CUT_OFF, 1, 2);
    expect(decode("\x01\xff\xff\xff\xff\xff\xff\xff\xff\xff\x02", 11, 9, NULL), VARINTS_OVERFLOW, 1,
           1);
    expect(decode("\x80\x80\x80\x80\x80\x80\x80\x80\x80\x80\x00", 11, 9, NULL), VARINTS_OVERFLOW, 0,
           0);
}

TEST(an_overflow_is_found_at_every_position)
{
    enum { SIZE = 2200 };
    static const size_t runs[] = {9, 10, 17, 100};
    static uint8_t stream[SIZE];
    for (size_t i = 0; i < sizeof runs / sizeof *runs; i++)
        for (size_t at = 0; at + runs[i] < SIZE; at++) {
            memset(stream, 2, SIZE);
            memset(stream + at, 0x80, runs[i]);
            expect(decode(stream, SIZE, SIZE, NULL), VARINTS_OVERFLOW, at, at);
        }
}

TEST(all_agree_on_random_streams_damaged_or_not)
{
    struct random random = {1};
    size_t seen[VARINTS_OVERFLOW + 1] = {0};
    for (int round = 0; round < 6000; round++) {
        size_t count = random_below(&random, round % 8 ? 100 : 3000);
        uint64_t longest = 1 + random_below(&random, VARINT_MAX_BYTES);
        struct bytes stream = {0};
        for (size_t i = 0; i < count; i++) {
            size_t length = 1 + random_below(&random, longest);
            uint8_t *value = bytes_extend(&stream, length);
            for (size_t k = 0; k < length; k++)
                value[k] = (uint8_t)(random_next(&random) | 0x80);
            value[length - 1] &= length == VARINT_MAX_BYTES ? 1 : 0x7f;
        }
        for (uint64_t flips = random_below(&random, 4); count && flips; flips--)
            stream.data[random_below(&random, stream.size)] ^=
                (uint8_t)(1 << random_below(&random, 8));
        size_t size = round % 5 ? stream.size : random_below(&random, stream.size + 1);
        size_t capacity = round % 3 ? count + 3 : random_below(&random, count + 1);
        seen[decode(stream.data, size, capacity, NULL).status]++;
        free(stream.data);
    }
    for (size_t status = 0; status <= VARINTS_OVERFLOW; status++)
        assert_true(seen[status] >= 20);
}

static void expect_lengths(enum fixture_kind kind, const size_t expected[VARINT_MAX_BYTES + 1])
{
    struct bytes stream = varints_fixture.generate(2000, kind, FIXTURE_SEED);
    size_t lengths[VARINT_MAX_BYTES + 1] = {0};
    for (size_t i = 0, start = 0; i < stream.size; i++)
        if (stream.data[i] < 0x80) {
            lengths[i + 1 - start]++;
            start = i + 1;
        }
    assert_memory_equal(lengths, expected, sizeof lengths);
    expect(decode(stream.data, stream.size, 2000, NULL), VARINTS_OK, 2000, stream.size);
    free(stream.data);
}

TEST(the_fixtures_have_their_stated_lengths)
{
    expect_lengths(FIXTURE_TYPICAL, (size_t[]){0, 802, 598, 0, 400, 0, 200, 0, 0, 0, 0});
    expect_lengths(FIXTURE_HARD, (size_t[]){0, 200, 200, 200, 200, 200, 200, 200, 200, 200, 200});
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_around_each_power_of_two_come_back),
        cmocka_unit_test(padded_values_and_empty_input_are_accepted),
        cmocka_unit_test(each_error_says_where_its_value_starts),
        cmocka_unit_test(an_overflow_is_found_at_every_position),
        cmocka_unit_test(all_agree_on_random_streams_damaged_or_not),
        cmocka_unit_test(the_fixtures_have_their_stated_lengths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
