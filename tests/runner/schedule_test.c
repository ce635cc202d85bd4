/* What a pair's slices tell about a benchmark. */
#include "runner/ab/schedule.h"
#include "tests/unit.h"

enum { SLICES = 100, OPS = 10 };

/* Slices cost 100, but for those after the other side, and for every `period`th. */
static struct slice_log fill(struct logged_slice slices[SLICES], double after_other, int period,
                             double rare)
{
    for (int i = 0; i < SLICES; i++)
        slices[i] = (struct logged_slice){(i + 1) % period == 0 ? rare
                                          : i % 2               ? 100
                                                                : after_other,
                                          OPS, (uint64_t)(i + 1) * OPS, .again = i % 2};
    return (struct slice_log){slices, SLICES};
}

static bool learn(struct schedule *schedule, double after_other)
{
    struct logged_slice slices[SLICES];
    return schedule_learn(schedule, (struct slice_log[]){fill(slices, after_other, 1000, 0), {0}});
}

TEST(a_side_that_starts_cold_gets_longer_lead_ins)
{
    struct schedule schedule = {0};
    uint64_t before = schedule_turn(&schedule, ONE_BUSY_THREAD, false).lead_in_ns;
    assert_false(learn(&schedule, 101));
    assert_true(schedule_turn(&schedule, ONE_BUSY_THREAD, false).lead_in_ns >= 4 * before);
    assert_true(learn(&schedule, 100));
    assert_int_equal(schedule_turn(&schedule, ONE_BUSY_THREAD, true).lead_in_ns, 0);
}

static uint64_t period_found(int period, double rare)
{
    struct logged_slice slices[SLICES];
    struct slice_log log = fill(slices, 100, period, rare);
    return slice_log_rare_costs(&log).period;
}

TEST(the_period_of_a_rare_cost_is_found)
{
    assert_int_equal(period_found(30, 2000), 30 * OPS);
    assert_int_equal(period_found(70, 2000), 70 * OPS);
    assert_int_equal(period_found(30, 150), 0);
    assert_int_equal(period_found(1000, 0), 0);
}

/* Every fifth slice has a cost of ten slices, and every `one_in`th of those has it in its head. */
static bool taken_for_a_timer(int one_in)
{
    struct logged_slice slices[SLICES];
    struct slice_log log = fill(slices, 100, 5, 1100);
    for (int i = 0; i < SLICES; i++) {
        slices[i].head_ops = 1;
        slices[i].head_ns = (i + 1) % (5 * one_in) ? 100 : 100 + 1000 * OPS;
    }
    struct schedule schedule = {0};
    bool stands = schedule_learn_clock(&schedule, (struct slice_log[]){{0}, log});
    assert_int_equal(schedule.follows_clock, !stands);
    return !stands;
}

TEST(a_cost_on_a_timer_is_told_from_one_that_follows_the_ops)
{
    assert_true(taken_for_a_timer(1));
    assert_true(taken_for_a_timer(2));
    assert_false(taken_for_a_timer(10));
    assert_false(taken_for_a_timer(1000));
}

static struct rare_costs costs_every(int period)
{
    struct logged_slice slices[SLICES];
    struct slice_log log = fill(slices, 100, period, 2000);
    return slice_log_rare_costs(&log);
}

static bool follow_clock(int by_turns, int alone)
{
    return rare_costs_follow_clock((struct rare_costs[]){{0}, costs_every(by_turns)},
                                   (struct rare_costs[]){{0}, costs_every(alone)});
}

TEST(rare_costs_follow_the_clock_if_a_side_meets_fewer_alone)
{
    assert_true(follow_clock(10, 20));
    assert_true(follow_clock(70, 140));
    assert_false(follow_clock(10, 11));
    assert_false(follow_clock(1000, 1000));
}

TEST(stalls_at_uneven_distances_are_not_regular)
{
    struct logged_slice slices[SLICES];
    struct slice_log log = fill(slices, 100, 1000, 0);
    for (int i = 1; i * i < SLICES; i++)
        slices[i * i].ns_per_op = 2000;
    assert_false(slice_log_rare_costs(&log).regular);
    assert_false(costs_every(40).regular);
    assert_true(costs_every(20).regular);
}

static bool waits_cost(double after_other, int period)
{
    struct logged_slice slices[SLICES];
    struct slice_log log = fill(slices, after_other, 1000, 0);
    for (int i = 0; i < SLICES; i += period)
        slices[i].ns_per_op += 50;
    struct schedule schedule = {0};
    assert_true(schedule_learn_clock(&schedule, (struct slice_log[]){log, {0}}));
    return schedule.waits_cost;
}

TEST(small_costs_that_only_follow_waits_are_told_from_cold_starts_and_from_ops)
{
    assert_true(waits_cost(100, 6));
    assert_true(waits_cost(140, 1000));
    assert_false(waits_cost(104, 1000));
    assert_false(waits_cost(100, 3));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_side_that_starts_cold_gets_longer_lead_ins),
        cmocka_unit_test(the_period_of_a_rare_cost_is_found),
        cmocka_unit_test(a_cost_on_a_timer_is_told_from_one_that_follows_the_ops),
        cmocka_unit_test(rare_costs_follow_the_clock_if_a_side_meets_fewer_alone),
        cmocka_unit_test(stalls_at_uneven_distances_are_not_regular),
        cmocka_unit_test(small_costs_that_only_follow_waits_are_told_from_cold_starts_and_from_ops),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
