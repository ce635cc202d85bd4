/* The error rates of the gate's decisions, over simulated pairs with a fixed seed. */
#include "base/random.h"
#include "stats/decision.h"
#include "stats/horizon.h"
#include "tests/unit.h"

#include <math.h>

#define ALPHA 0.01
enum { PAIRS_IN_MAX_TIME = 60 };

/* A benchmark: its true change and the spread of its pairs, as logarithms. */
struct simulation {
    double change, spread;
    size_t tests;
    bool same_code;
    double offset_costs[PAIRED_GROUPS]; /* to new, in each group */
};

struct simulated_end {
    enum decision_outcome outcome;
    struct paired_unit unit;
};

static uint64_t seed = 1;

static double normal(void)
{
    return sqrt(-2 * log(1 - random_fraction(&seed))) * cos(2 * M_PI * random_fraction(&seed));
}

static struct value_pair draw(const struct simulation *simulation, size_t index)
{
    unsigned group = index % PAIRED_GROUPS;
    double change =
        simulation->change + simulation->offset_costs[group] + simulation->spread * normal();
    return (struct value_pair){{100, 100 * exp(change)}, group};
}

/* Against a limit of 2%. */
static struct simulated_end decide(struct simulation simulation)
{
    struct value_pair pairs[3 * PAIRS_IN_MAX_TIME];
    struct decision decision = {
        {0.02, true, 1}, {ALPHA, .sequential = true}, .tests = simulation.tests};
    enum decision_outcome outcome = DECISION_OPEN;
    size_t count = 0;
    while (outcome == DECISION_OPEN) {
        for (int i = 0; i < DECISION_ROUND; i++, count++)
            pairs[count] = draw(&simulation, count);
        enum decision_time time = count >= (size_t)2 * PAIRS_IN_MAX_TIME ? TIME_TO_CONFIRM_UP
                                  : count >= PAIRS_IN_MAX_TIME           ? TIME_UP
                                  : !simulation.same_code                ? TIME_LEFT
                                  : count >= 16                          ? TIME_OF_SHORT_LOOK_UP
                                                                         : TIME_OF_SHORT_LOOK;
        outcome = decision_look(&decision, pairs, count, time);
    }
    return (struct simulated_end){outcome, paired_test(pairs, count, decision.method)};
}

static int failures_in(int tries, struct simulation simulation)
{
    int failures = 0;
    for (int i = 0; i < tries; i++)
        failures += decide(simulation).outcome == DECISION_FAILED;
    return failures;
}

/* Alpha is 20 in 2,000, give or take 4.5. */
TEST(stopping_early_does_not_raise_the_rate_of_false_alarms)
{
    const double spreads[] = {0.002, 0.01, 0.04, 0.2};
    for (size_t i = 0; i < 2 * sizeof spreads / sizeof *spreads; i++) {
        int significant = 0, failed = 0;
        for (int try = 0; try < 2000; try++) {
            struct simulated_end end =
                decide((struct simulation){0, spreads[i / 2], 1, .same_code = i % 2});
            significant += end.unit.significant;
            failed += end.outcome == DECISION_FAILED;
        }
        assert_in_range(significant, 0, 29);
        assert_in_range(failed, 0, 20);
    }
}

/* With a test at alpha for each benchmark, two suites in five would fail. */
TEST(a_suite_of_equal_benchmarks_fails_no_more_often_than_alpha)
{
    int failed = 0;
    for (int suite = 0; suite < 100; suite++)
        failed += failures_in(100, (struct simulation){0, 0.1, .tests = 100}) > 0;
    assert_in_range(failed, 0, 1);
}

TEST(five_percent_is_found_among_two_hundred_benchmarks)
{
    assert_in_range(failures_in(400, (struct simulation){0.05, 0.03, .tests = 200}), 396, 400);
    assert_in_range(failures_in(400, (struct simulation){0.05, 0.03, 200, .same_code = true}), 380,
                    400);
}

TEST(a_real_change_within_the_limit_passes)
{
    assert_int_equal(failures_in(400, (struct simulation){0.01, 0.01, .tests = 1}), 0);
}

TEST(a_clear_case_stops_early_and_a_failure_takes_fresh_pairs)
{
    struct simulated_end equal = decide((struct simulation){0, 0.001, .tests = 200});
    assert_int_equal(equal.outcome, DECISION_PASSED);
    assert_int_equal(equal.unit.pairs, DECISION_ROUND);
    struct simulated_end slower = decide((struct simulation){0.5, 0.001, .tests = 200});
    assert_int_equal(slower.outcome, DECISION_FAILED);
    assert_int_equal(slower.unit.pairs, 2 * DECISION_ROUND);
}

TEST(at_the_end_of_its_time_the_estimate_decides)
{
    int undecided = 0;
    for (int try = 0; try < 200; try++) {
        struct simulated_end end = decide((struct simulation){log(1.02), 0.01, .tests = 1});
        assert_int_equal(end.outcome == DECISION_FAILED, end.unit.change > 0.02);
        undecided += end.outcome == DECISION_UNDECIDED;
    }
    assert_in_range(undecided, 80, 140);
}

TEST(a_fixed_number_of_pairs_shares_alpha_among_the_benchmarks)
{
    struct value_pair pairs[] = {
        {{100, 110}, 0}, {{100, 112}, 0}, {{100, 108}, 0}, {{100, 111}, 0}};
    struct decision decision = {{0.02, true, 1}, {.alpha = ALPHA}, .tests = 1};
    assert_int_equal(decision_at_once(&decision, pairs, 4), DECISION_FAILED);
    decision.tests = 200;
    assert_int_equal(decision_at_once(&decision, pairs, 4), DECISION_UNDECIDED);
}

/* One offset costs old 60%, and another costs new as much. 40 are expected, give or take 6. */
TEST(offsets_weigh_equally_and_only_the_spread_within_each_counts)
{
    struct simulation simulation = {0, 0.01, .offset_costs = {0.6, -0.6}};
    struct value_pair pairs[17];
    int significant = 0;
    for (int try = 0; try < 4000; try++) {
        for (size_t i = 0; i < 17; i++)
            pairs[i] = draw(&simulation, i);
        struct paired_unit unit = paired_test(pairs, 17, (struct paired_method){.alpha = ALPHA});
        assert_true(fabs(unit.change) < 0.015 && unit.high - unit.low < 0.08);
        significant += unit.significant;
    }
    assert_in_range(significant, 15, 52);
}

static int departures_in(int tries, double late_change)
{
    struct simulation early = {0, .spread = 0.03}, late = {late_change, .spread = 0.03};
    int departures = 0;
    for (int try = 0; try < tries; try++) {
        struct value_pair pairs[10];
        for (size_t i = 0; i < 10; i++)
            pairs[i] = draw(i < 2 ? &late : &early, i);
        departures +=
            horizon_departs(pairs + 2, 8, pairs, 1) && horizon_departs(pairs + 2, 8, pairs, 2);
    }
    return departures;
}

TEST(long_pairs_take_over_for_a_late_cost_and_seldom_for_noise)
{
    assert_in_range(departures_in(2000, 0), 0, 20);
    assert_in_range(departures_in(2000, 0.2), 1980, 2000);
}

TEST(only_allocations_that_fewer_iterations_explain_are_allowed)
{
    struct heap_use million = {2e-5, 2, 1e6}, half = {4e-5, 4, 5e5};
    assert_true(amortized_allowance(million, half).allocations >= 2e-5);
    assert_true(amortized_allowance(million, half).allocations < 1e-3);
    assert_true(amortized_allowance(million, half).bytes >= 2);
    assert_true(amortized_allowance(million, million).allocations == 0);
    struct heap_use slow =
        amortized_allowance((struct heap_use){5, 1e6, 10}, (struct heap_use){6, 2e6, 11});
    assert_true(slow.allocations < 1 && slow.bytes == 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stopping_early_does_not_raise_the_rate_of_false_alarms),
        cmocka_unit_test(a_suite_of_equal_benchmarks_fails_no_more_often_than_alpha),
        cmocka_unit_test(five_percent_is_found_among_two_hundred_benchmarks),
        cmocka_unit_test(a_real_change_within_the_limit_passes),
        cmocka_unit_test(a_clear_case_stops_early_and_a_failure_takes_fresh_pairs),
        cmocka_unit_test(at_the_end_of_its_time_the_estimate_decides),
        cmocka_unit_test(a_fixed_number_of_pairs_shares_alpha_among_the_benchmarks),
        cmocka_unit_test(offsets_weigh_equally_and_only_the_spread_within_each_counts),
        cmocka_unit_test(long_pairs_take_over_for_a_late_cost_and_seldom_for_noise),
        cmocka_unit_test(only_allocations_that_fewer_iterations_explain_are_allowed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
