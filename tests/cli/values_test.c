/* Flag values. */
#include "base/clock.h"
#include "base/memory.h"
#include "cli/common/values.h"
#include "tests/unit.h"

static uint64_t duration(const char *text)
{
    struct error err;
    uint64_t ns = 1;
    assert_true(flag_duration(text, &ns, &err));
    return ns;
}

TEST(durations_read_as_in_go)
{
    assert_int_equal(duration("300ms"), 300 * MILLISECOND);
    assert_int_equal(duration("1.5s"), 1500 * MILLISECOND);
    assert_int_equal(duration("1m30s"), 90 * SECOND);
    assert_int_equal(duration("2µs"), 2000);
    assert_int_equal(duration("0"), 0);
}

TEST(a_duration_needs_a_plain_number_and_a_unit)
{
    static const char *const bad[] = {"", "5", "s", "-1s", "1e3s", "1,5s", "1s2", "infs", "0x1s"};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct error err;
        uint64_t ns;
        assert_false(flag_duration(bad[i], &ns, &err));
    }
}

TEST(a_choice_is_a_whole_word_and_its_error_lists_them)
{
    static const char *const words[] = {"auto", "pmu", "model", NULL};
    struct error err;
    unsigned index = 0;
    assert_true(parse_choice("model", words, &index, &err));
    assert_int_equal(index, 2);
    assert_false(parse_choice("mod", words, &index, &err));
    assert_string_equal(err.text, "expected auto, pmu or model");
}

TEST(counts_refuse_signs_and_overflow)
{
    struct error err;
    uint64_t count;
    assert_false(flag_count("-1", &count, &err));
    assert_false(flag_count("99999999999999999999", &count, &err));
    assert_false(flag_positive("0", &count, &err));
    assert_true(flag_count("010", &count, &err));
    assert_int_equal(count, 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(durations_read_as_in_go),
        cmocka_unit_test(a_duration_needs_a_plain_number_and_a_unit),
        cmocka_unit_test(a_choice_is_a_whole_word_and_its_error_lists_them),
        cmocka_unit_test(counts_refuse_signs_and_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
