/* The decisions of a search through commits. */
#include "analysis/bisect/bisection.h"
#include "base/memory.h"
#include "tests/unit.h"

TEST(a_step_is_unclear_while_its_interval_has_the_middle)
{
    assert_int_equal(level_place((struct level){0.01, -0.01, 0.03}, 0, 0.1, false), STEP_BEFORE);
    assert_int_equal(level_place((struct level){0.06, 0.04, 0.08}, 0, 0.1, false), STEP_UNCLEAR);
    assert_int_equal(level_place((struct level){0.06, 0.04, 0.08}, 0, 0.1, true), STEP_AFTER);
    assert_int_equal(level_place((struct level){-0.09, -0.1, -0.08}, 0, -0.1, false), STEP_AFTER);
}

TEST(changes_are_tried_from_the_surest_and_largest)
{
    struct paired_unit units[] = {
        {.unit = "ns/op", .change = -0.2, .significant = true},
        {.unit = "ns/op", .change = 0.22, .significant = true},
        {.unit = "allocs/op", .change = 3, .significant = true},
        {.unit = "ns/op", .change = 2},
        {.unit = "ns/op", .change = 0.02},
        {.unit = "ns/op", .change = 0.5, .significant = true, .moved = true},
        {.unit = "ns/op", .change = 0.005, .significant = true},
        {.unit = "context-switches/op", .change = 9, .significant = true},
    };
    struct comparison comparison = {.units = units, .unit_count = COUNT_OF(units)};
    struct paired_run run = {.comparisons = &comparison, .count = 1};
    const struct comparison *in;
    const void *refused[4];
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        refused[i] = largest_change(&run, refused, i, &in);
        assert_ptr_equal(refused[i], &units[i]);
    }
    assert_null(largest_change(&run, refused, COUNT_OF(refused), &in));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_is_unclear_while_its_interval_has_the_middle),
        cmocka_unit_test(changes_are_tried_from_the_surest_and_largest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
