/* Profiles in memory and as profile.proto. */
#include "base/memory.h"
#include "pprof/proto.h"
#include "tests/unit.h"

static const struct value_type types[] = {{"samples", "count"}, {"cpu", "nanoseconds"}};

static void add_sample(struct profile *profile, const char *benchmark, int64_t ns)
{
    const struct profile_mapping mapping = {
        .start = 0x1000, .limit = 0x2000, .path = "/bin/a", .build_id = "ab12"};
    const struct profile_line lines[] = {
        {profile_add_function(profile, &(struct profile_function){.name = "inner"}), 3},
        {profile_add_function(profile, &(struct profile_function){.name = "outer"}), 9},
    };
    const struct profile_location location = {.mapping = profile_add_mapping(profile, &mapping),
                                              .address = 0x1234,
                                              .lines = lines,
                                              .line_count = 2};
    const struct profile_location *stack[] = {profile_add_location(profile, &location)};
    const struct profile_label labels[] = {{.key = BENCHMARK_LABEL, .text = benchmark},
                                           {.key = "bytes", .number = -5}};
    profile_add_sample(profile, &(struct profile_sample){stack, 1, labels, 2, (int64_t[]){1, ns}});
}

static struct profile *example(void)
{
    struct profile *profile = profile_new(types, COUNT_OF(types));
    add_sample(profile, "BenchmarkA", 10);
    add_sample(profile, "BenchmarkB", 20);
    add_sample(profile, "BenchmarkA", 30);
    profile_add_iterations(profile, "BenchmarkA", 100);
    profile_add_iterations(profile, "a command line", 1);
    profile_add_iterations(profile, "BenchmarkA", 50);
    strings_add(&profile->comments, "a remark");
    return profile;
}

static void assert_is_example(const struct profile *profile)
{
    assert_int_equal(profile->sample_count, 2);
    assert_int_equal(profile->location_count, 1);
    assert_int_equal(profile->function_count, 2);
    const struct profile_sample *sample = profile->samples[0];
    assert_string_equal(profile_sample_label(sample, BENCHMARK_LABEL), "BenchmarkA");
    assert_int_equal(sample->labels[1].number, -5);
    assert_int_equal(sample->values[profile_find_type(profile, "samples")], 2);
    assert_int_equal(sample->values[profile_find_type(profile, NULL)], 40);
    assert_string_equal(sample->stack[0]->mapping->build_id, "ab12");
    assert_string_equal(sample->stack[0]->lines[1].function->name, "outer");
    assert_int_equal(sample->stack[0]->lines[1].line, 9);
    assert_int_equal(profile_iterations(profile, "BenchmarkA"), 150);
    assert_int_equal(profile_iterations(profile, "a command line"), 1);
    assert_int_equal(profile_iterations(profile, "BenchmarkB"), 0);
    assert_int_equal(profile->comments.count, 1);
}

static struct buffer encoded_example(void)
{
    struct profile *profile = example();
    struct buffer bytes = {0};
    struct error err;
    assert_true(profile_encode(profile, &bytes, &err));
    profile_free(profile);
    return bytes;
}

TEST(equal_entries_are_stored_once)
{
    struct profile *profile = example();
    assert_is_example(profile);
    profile_free(profile);
}

TEST(a_profile_reads_back_as_it_was_written)
{
    struct buffer bytes = encoded_example();
    struct error err;
    struct profile *profile = profile_decode(bytes.data, bytes.size, &err);
    assert_non_null(profile);
    assert_is_example(profile);
    profile_free(profile);
    buffer_free(&bytes);
}

TEST(a_file_cut_short_anywhere_is_refused)
{
    struct buffer bytes = encoded_example();
    struct error err;
    for (size_t size = 0; size < bytes.size; size++)
        assert_null(profile_decode(bytes.data, size, &err));
    buffer_free(&bytes);
}

/* One type "n", and the strings "" and "n". */
#define HEAD "\x0a\x02\x08\x01\x32\x00\x32\x01n"
#define BYTES(text) text, sizeof(text) - 1

TEST(plain_bytes_unpacked_numbers_sparse_ids_and_unknown_fields_are_read)
{
    struct error err;
    struct profile *profile = profile_decode(
        BYTES(HEAD "\x22\x04\x08\x63\x18\x10\x12\x04\x08\x63\x10\x07\x78\x01"), &err);
    assert_non_null(profile);
    assert_int_equal(profile->samples[0]->stack[0]->address, 16);
    assert_int_equal(profile->samples[0]->values[0], 7);
    profile_free(profile);
}

TEST(a_bad_reference_is_named)
{
    static const struct {
        const char *bytes;
        size_t size;
        const char *message;
    } cases[] = {
        {BYTES(HEAD "\x12\x04\x08\x05\x10\x07"), "a location that it lacks"},
        {BYTES(HEAD "\x12\x00"), "one value for each type"},
        {BYTES(HEAD "\x22\x06\x08\x01\x22\x02\x08\x09"), "a function that it lacks"},
        {BYTES(HEAD "\x22\x02\x08\x01\x22\x02\x08\x01"), "used twice"},
        {BYTES(HEAD "\x70\x09"), "a string that it lacks"},
        {BYTES("BenchmarkA 1 2 ns/op\n"), "not a pprof profile"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct error err;
        assert_null(profile_decode(cases[i].bytes, cases[i].size, &err));
        assert_contains(err.text, cases[i].message);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(equal_entries_are_stored_once),
        cmocka_unit_test(a_profile_reads_back_as_it_was_written),
        cmocka_unit_test(a_file_cut_short_anywhere_is_refused),
        cmocka_unit_test(plain_bytes_unpacked_numbers_sparse_ids_and_unknown_fields_are_read),
        cmocka_unit_test(a_bad_reference_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
