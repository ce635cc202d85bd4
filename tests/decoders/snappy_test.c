/* Our Snappy decoder, against libsnappy. */
#include "decoders/remote_write/snappy.h"
#include "fixtures/bytes.h"
#include "fixtures/random.h"
#include "tests/decoders/page_end.h"

#include <snappy-c.h>
#include <stdlib.h>

/* Expands the block with both decoders, and checks that they agree. */
static struct rw_error expand(const void *data, size_t size)
{
    static uint8_t *region;
    static char expected[PAGE_END_BYTES];
    size_t expected_size = sizeof expected;
    bool valid = snappy_uncompress(data, size, expected, &expected_size) == SNAPPY_OK;

    struct rw_error err = {RW_OK, 0};
    struct snappy_block block;
    if (snappy_block_read(&block, page_end_copy(data, size), size, &err)) {
        uint8_t *out = page_end(&region, block.size + SNAPPY_SLACK);
        if (snappy_block_expand(&block, out, &err) && valid) {
            assert_int_equal(block.size, expected_size);
            assert_true(memcmp(out, expected, expected_size) == 0);
        }
    }
    assert_int_equal(err.cause == RW_OK, valid);
    assert_true(err.offset <= size);
    return err;
}

#define EXPECT(text, expected_cause, expected_offset)                                              \
    do {                                                                                           \
        struct rw_error err = expand(text, sizeof(text) - 1);                                      \
        assert_int_equal(err.cause, expected_cause);                                               \
        assert_int_equal(err.offset, expected_offset);                                             \
    } while (0)

TEST(each_error_has_its_cause_and_offset)
{
    EXPECT("", RW_SNAPPY_NO_LENGTH, 0);
    EXPECT("\x80\x80\x80\x80\x80\x00", RW_SNAPPY_NO_LENGTH, 0);
    EXPECT("\xff\x06\0\0sNaPpY", RW_SNAPPY_FRAMED, 0);
    EXPECT("\x81\x80\x80\x20", RW_SNAPPY_TOO_LARGE, 0);
    EXPECT("\x80\x80\x80\x20", RW_SNAPPY_CUT_OFF, 4);
    EXPECT("\x03\x08xy", RW_SNAPPY_CUT_OFF, 1);
    EXPECT("\x03\x04xy", RW_SNAPPY_CUT_OFF, 4);
    EXPECT("\x06\x04xy\x01\x00", RW_SNAPPY_BAD_OFFSET, 4);
    EXPECT("\x06\x04xy\x01\x03", RW_SNAPPY_BAD_OFFSET, 4);
    EXPECT("\x05\x04xy\x01\x02", RW_SNAPPY_OVERRUN, 4);
    EXPECT("\x06\x04xy\x01\x02", RW_OK, 0);
}

static void put_element(struct bytes *elements, size_t tag, size_t number, size_t number_bytes)
{
    *bytes_extend(elements, 1) = (uint8_t)tag;
    for (size_t i = 0; i < number_bytes; i++)
        *bytes_extend(elements, 1) = (uint8_t)(number >> 8 * i);
}

/* Adds any element that is valid after `written` bytes of output, and returns its length. */
static size_t put_random_element(struct bytes *elements, size_t written, struct random *random)
{
    size_t kind = written ? random_below(random, 4) : 0, length = 1 + random_below(random, 64);
    size_t reach = random_below(random, 2) ? 20 : kind == 1 ? 2047 : 65535;
    size_t offset = 1 + random_below(random, written < reach ? written : reach);
    if (kind == 0) {
        size_t length_bytes = length > 60 ? 1 + random_below(random, 4) : 0;
        if (length_bytes)
            length = 1 + random_below(random, 256);
        put_element(elements, (length_bytes ? 59 + length_bytes : length - 1) << 2, length - 1,
                    length_bytes);
        for (size_t i = 0; i < length; i++)
            *bytes_extend(elements, 1) = (uint8_t)random_next(random);
    } else if (kind == 1) {
        length = 4 + length % 8;
        put_element(elements, offset >> 8 << 5 | (length - 4) << 2 | kind, offset, 1);
    } else {
        put_element(elements, (length - 1) << 2 | kind, offset, kind == 2 ? 2 : 4);
    }
    return length;
}

TEST(both_agree_on_random_blocks_damaged_or_not)
{
    struct random random = {1};
    size_t refused = 0;
    for (int round = 0; round < 5000; round++) {
        struct bytes elements = {0}, block = {0};
        size_t written = 0;
        for (uint64_t left = random_below(&random, 120); left; left--)
            written += put_random_element(&elements, written, &random);
        bytes_put_varint(&block, written);
        bytes_put(&block, elements.data, elements.size);
        assert_int_equal(expand(block.data, block.size).cause, RW_OK);

        assert_int_not_equal(expand(block.data, random_below(&random, block.size)).cause, RW_OK);
        for (int flip = 0; flip < 3; flip++) {
            block.data[random_below(&random, block.size)] ^=
                (uint8_t)(1 << random_below(&random, 8));
            refused += expand(block.data, block.size).cause != RW_OK;
        }
        free(elements.data);
        free(block.data);
    }
    assert_in_range(refused, 1000, 14000);
}

TEST(the_most_compressible_input_is_not_taken_for_a_false_size)
{
    struct bytes zeros = {.data = calloc(1, 1 << 20), .size = 1 << 20};
    struct bytes block = bytes_compressed(&zeros);
    assert_int_equal(expand(block.data, block.size).cause, RW_OK);
    free(zeros.data);
    free(block.data);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_error_has_its_cause_and_offset),
        cmocka_unit_test(both_agree_on_random_blocks_damaged_or_not),
        cmocka_unit_test(the_most_compressible_input_is_not_taken_for_a_false_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
