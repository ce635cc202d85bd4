/* Batch sizes and turn lengths, on simulated benchmarks. */
#include "base/clock.h"
#include "runner/ab/rhythm.h"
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

enum { SLICES = 100 };

/* The first side's slices cost 100, but for those after the other side, and for one. */
static bool learn(struct rhythm *rhythm, double after_other, double one)
{
    struct logged_slice slices[SLICES];
    for (int i = 0; i < SLICES; i++)
        slices[i] = (struct logged_slice){i == 50 ? one : i % 2 ? 100 : after_other, 10, i % 2};
    return rhythm_learn(rhythm, (struct slice_log[]){{slices, SLICES}, {0}});
}

TEST(a_side_that_starts_cold_gets_longer_lead_ins)
{
    struct rhythm rhythm = {0};
    uint64_t before = rhythm_turn(&rhythm, SOLITARY).lead_in_ns;
    assert_false(learn(&rhythm, 101, 100));
    assert_true(rhythm_turn(&rhythm, SOLITARY).lead_in_ns >= 4 * before);
    assert_true(learn(&rhythm, 100, 100));
    assert_true(rhythm_head_start(&rhythm) == 0);
}

TEST(a_rare_cost_spreads_the_starts_of_the_pairs)
{
    struct rhythm rhythm = {0};
    unsigned quarters = 0;
    for (int pair = 0; pair < 6; pair++) {
        assert_true(learn(&rhythm, 100, 2000));
        quarters |= 1U << (int)(4 * rhythm_head_start(&rhythm));
    }
    assert_int_equal(quarters, 0xf);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_run_takes_little_more_than_benchtime_at_any_speed),
        cmocka_unit_test(a_count_of_iterations_is_one_batch),
        cmocka_unit_test(an_op_longer_than_benchtime_runs_once),
        cmocka_unit_test(a_body_that_takes_no_time_stops_at_the_limit),
        cmocka_unit_test(a_millisecond_paused_for_each_nanosecond_ends_within_six_times_benchtime),
        cmocka_unit_test(a_side_that_starts_cold_gets_longer_lead_ins),
        cmocka_unit_test(a_rare_cost_spreads_the_starts_of_the_pairs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
