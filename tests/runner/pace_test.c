/* Batch sizes and turn lengths, on simulated benchmarks. */
#include "base/clock.h"
#include "runner/target/pace.h"
#include "tests/unit.h"

struct spent {
    uint64_t counted_ns, wall_ns, iterations, batches;
};

static struct spent simulate(struct benchtime benchtime, double timed_ns, double wall_ns)
{
    struct spent spent = {0};
    for (struct pace pace = pace_start(benchtime, 1); pace.next; spent.batches++) {
        uint64_t size = pace.next, timed = (uint64_t)(timed_ns * (double)size);
        spent.wall_ns += (uint64_t)(wall_ns * (double)size);
        if (pace_record(&pace, timed, (uint64_t)(wall_ns * (double)size))) {
            spent.counted_ns += timed;
            spent.iterations += size;
        }
    }
    return spent;
}

TEST(a_run_takes_little_more_than_benchtime_at_any_speed)
{
    for (uint64_t ns = 2; ns < 100 * MILLISECOND; ns *= 7) {
        struct spent spent = simulate((struct benchtime){.ns = SECOND}, (double)ns, (double)ns);
        assert_in_range(spent.counted_ns, SECOND, 1100 * MILLISECOND);
        assert_in_range(spent.wall_ns, SECOND, 1200 * MILLISECOND);
    }
}

TEST(a_count_of_iterations_is_one_batch)
{
    struct spent spent = simulate((struct benchtime){.iterations = 7}, 0, 0);
    assert_int_equal(spent.iterations, 7);
    assert_int_equal(spent.batches, 1);
}

TEST(an_op_longer_than_benchtime_runs_once)
{
    assert_int_equal(simulate((struct benchtime){.ns = SECOND}, 3e9, 3e9).batches, 1);
}

TEST(a_stall_in_the_warm_up_is_not_the_result)
{
    for (unsigned stalled = 0; stalled < 3; stalled++) {
        struct pace pace = pace_start((struct benchtime){.ns = 10 * MILLISECOND}, 1);
        for (unsigned batch = 0; pace.next; batch++) {
            uint64_t ns = 10 * pace.next + (batch == stalled ? 50 * MILLISECOND : 0);
            pace_record(&pace, ns, ns);
        }
        assert_true(pace.iterations > 0);
        assert_int_equal(pace.effort_ns, 10 * pace.iterations);
    }
}

TEST(a_body_that_takes_no_time_stops_at_the_limit)
{
    struct spent spent = simulate((struct benchtime){.ns = 3600 * SECOND}, 0, 0);
    assert_int_equal(spent.iterations, PACE_MAX_ITERATIONS);
}

TEST(a_millisecond_paused_for_each_nanosecond_ends_within_six_times_benchtime)
{
    struct spent spent = simulate((struct benchtime){.ns = SECOND}, 1, 1e6);
    assert_in_range(spent.wall_ns, 5 * SECOND, 6 * SECOND);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_takes_little_more_than_benchtime_at_any_speed),
        cmocka_unit_test(a_count_of_iterations_is_one_batch),
        cmocka_unit_test(an_op_longer_than_benchtime_runs_once),
        cmocka_unit_test(a_stall_in_the_warm_up_is_not_the_result),
        cmocka_unit_test(a_body_that_takes_no_time_stops_at_the_limit),
        cmocka_unit_test(a_millisecond_paused_for_each_nanosecond_ends_within_six_times_benchtime),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
