/* The sizes of a traced pass's batches, and of the stretch that the core model replays. */
#include "runner/instruments/trace/size.h"
#include "runner/instruments/trace/window.h"
#include "tests/unit.h"

TEST(instructions_decide_so_that_runs_of_another_speed_agree)
{
    for (int ns = 20; ns <= 45; ns += 5)
        assert_int_equal(ops_within((struct op_cost){ns, 190, false}, COUNT_BUDGET), 500000);
}

TEST(time_decides_where_an_op_waits)
{
    assert_int_equal(ops_within((struct op_cost){1e6, 190, false}, COUNT_BUDGET), 20);
    assert_int_equal(ops_within((struct op_cost){1e10, 190, false}, COUNT_BUDGET), 1);
}

TEST(a_portable_size_holds_on_a_machine_ten_times_as_slow)
{
    assert_int_equal(ops_within((struct op_cost){400, 190, true}, COUNT_BUDGET), 500000);
}

TEST(a_warm_up_has_ten_ops_unless_they_are_long)
{
    assert_int_equal(ops_to_warm_up((struct op_cost){.ns = 2e6}), 10);
    assert_int_equal(ops_to_warm_up((struct op_cost){.ns = 15e6}), 2);
    assert_int_equal(ops_to_warm_up((struct op_cost){.ns = 1e8}), 0);
}

TEST(a_short_run_is_replayed_whole_and_a_long_one_in_its_middle)
{
    struct window_shape whole = window_fit(1000, 1000), part = window_fit(100000000, 100000000);
    assert_int_equal(whole.skip + whole.warm_up, 0);
    assert_int_equal(whole.replay, 1000);
    assert_int_equal(part.replay, WINDOW_REPLAY);
    assert_int_equal(2 * part.skip + part.warm_up + part.replay, 100000000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_decide_so_that_runs_of_another_speed_agree),
        cmocka_unit_test(time_decides_where_an_op_waits),
        cmocka_unit_test(a_portable_size_holds_on_a_machine_ten_times_as_slow),
        cmocka_unit_test(a_warm_up_has_ten_ops_unless_they_are_long),
        cmocka_unit_test(a_short_run_is_replayed_whole_and_a_long_one_in_its_middle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
