/* The paired test, against tables and against simulated pairs. */
#include "analysis/compare/paired.h"
#include "base/memory.h"
#include "base/random.h"
#include "report/gate_report.h"
#include "report/paired_report.h"
#include "stats/student.h"
#include "tests/unit.h"

#include <math.h>
#include <string.h>

static void add_pair(struct comparison *comparison, double old, double new)
{
    struct result_pair *pair = ARRAY_PUSH(comparison->pairs, comparison->pair_count);
    result_set(&pair->sides[OLD], "ns/op", old);
    result_set(&pair->sides[NEW], "ns/op", new);
}

TEST(critical_values_are_those_of_the_tables)
{
    assert_float_equal(student_critical(0.05, 1), 12.706, 0.001);
    assert_float_equal(student_critical(0.05, 2), 4.303, 0.001);
    assert_float_equal(student_critical(0.05, 9), 2.262, 0.001);
    assert_float_equal(student_critical(0.01, 10), 3.169, 0.001);
    assert_float_equal(student_critical(0.05, 1000), 1.962, 0.001);
}

/* The logarithms differ by 0.1, 0.2 and 0.3: a mean of 0.2 and t = sqrt(12), on 2 degrees. */
TEST(noise_that_a_pair_shares_cancels)
{
    struct comparison comparison = {0};
    add_pair(&comparison, 10, 10 * exp(0.1));
    add_pair(&comparison, 100, 100 * exp(0.2));
    add_pair(&comparison, 1000, 1000 * exp(0.3));
    comparison_summarize(&comparison, 0.05);
    const struct paired_unit *time = comparison_unit(&comparison, "ns/op");
    assert_float_equal(time->values[OLD], 100, 1e-4);
    assert_float_equal(time->change, exp(0.2) - 1, 1e-6);
    assert_float_equal(time->low, exp(0.2 - 4.3027 * 0.1 / sqrt(3)) - 1, 1e-4);
    assert_float_equal(time->p, 0.07418F, 1e-5);
    assert_false(time->significant);
    comparison_free(&comparison);
}

static bool prints(const double values[][SIDES], size_t count, const char *interval)
{
    struct comparison comparison = {0};
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++)
        add_pair(&comparison, values[i][OLD], values[i][NEW]);
    comparison_summarize(&comparison, 0.01);
    paired_interval_text(comparison_unit(&comparison, "ns/op"), 0, &text);
    bool equal = strcmp(text.data, interval) == 0;
    buffer_free(&text);
    comparison_free(&comparison);
    return equal;
}

TEST(an_interval_holds_only_what_can_be_and_leaves_a_far_end_open)
{
    assert_true(prints((const double[][SIDES]){{10, 4}, {10, 30}}, 2, "[-100%, +∞]"));
    assert_true(prints((const double[][SIDES]){{10, 0}, {10, 1}}, 2, "[-100%, +223%]"));
    assert_true(prints((const double[][SIDES]){{10, -40}, {10, 60}}, 2, "[-∞, +∞]"));
    assert_true(prints((const double[][SIDES]){{1, 1000}, {2, 2000}}, 2, "[+99900%, +99900%]"));
}

TEST(one_pair_and_one_side_give_no_verdict)
{
    struct comparison comparison = {0};
    add_pair(&comparison, 10, 20);
    result_set(&comparison.pairs[0].sides[NEW], "cycles/op", 5);
    comparison_summarize(&comparison, 0.05);
    assert_true(isnan(comparison_unit(&comparison, "ns/op")->p));
    assert_false(comparison_unit(&comparison, "ns/op")->significant);
    assert_true(isnan(comparison_unit(&comparison, "cycles/op")->values[OLD]));
    comparison_free(&comparison);
}

/* One pair in four meets the whole cost. Geometric means would give -45%. */
TEST(a_rare_cost_weighs_what_it_costs_however_the_pairs_meet_it)
{
    struct comparison comparison = {.has_rare_cost = true};
    for (size_t i = 0; i < 4; i++) {
        double new = i ? 30 : 310;
        add_pair(&comparison, 100, new);
        result_set(&comparison.pairs[i].sides[OLD], "MB/s", 1000 / 100.0);
        result_set(&comparison.pairs[i].sides[NEW], "MB/s", 1000 / new);
    }
    comparison_summarize(&comparison, 0.05);
    assert_float_equal(comparison_unit(&comparison, "ns/op")->values[NEW], 100, 1e-4);
    assert_float_equal(comparison_unit(&comparison, "ns/op")->change, 0, 1e-6);
    assert_float_equal(comparison_unit(&comparison, "MB/s")->values[NEW], 10, 1e-5);
    comparison_free(&comparison);
}

static bool gate_doubts(const char *limit)
{
    struct comparison comparison = {.name = xstrdup("BenchmarkA")};
    add_pair(&comparison, 100, 90);
    add_pair(&comparison, 100, 100);
    add_pair(&comparison, 100, 110);
    comparison_summarize(&comparison, 0.05);
    struct gate gate = {0};
    struct error err;
    struct buffer verdict = {0};
    assert_true(gate_parse(limit, &gate, &err));
    comparison_judge(&comparison, false, &gate);
    assert_true(gate_finish(&gate));
    gate_text(&gate, &verdict);
    bool doubts = strstr(verdict.data, "too noisy to rule out +27.");
    buffer_free(&verdict);
    gate_free(&gate);
    comparison_free(&comparison);
    return doubts;
}

TEST(a_gate_that_passes_says_what_it_cannot_rule_out)
{
    assert_true(gate_doubts("ns/op=2%"));
    assert_false(gate_doubts("ns/op=30%"));
}

static double normal(uint64_t *random)
{
    return sqrt(-2 * log(1 - random_fraction(random))) * cos(2 * M_PI * random_fraction(random));
}

/* 150 are expected, give or take 12. */
TEST(stopping_at_a_precision_keeps_false_alarms_at_alpha)
{
    uint64_t random = 1;
    int alarms = 0;
    for (int try = 0; try < 3000; try++) {
        struct comparison comparison = {.sequential = true};
        while (comparison.pair_count < 10 || !comparison_is_precise(&comparison, 0.005, 0.05))
            add_pair(&comparison, 100, 100 * exp(0.01 * normal(&random)));
        comparison_summarize(&comparison, 0.05);
        const struct paired_unit *time = comparison_unit(&comparison, "ns/op");
        assert_true(time->high - time->change <= 0.005);
        alarms += time->significant;
        comparison_free(&comparison);
    }
    assert_in_range(alarms, 75, 170);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(critical_values_are_those_of_the_tables),
        cmocka_unit_test(noise_that_a_pair_shares_cancels),
        cmocka_unit_test(an_interval_holds_only_what_can_be_and_leaves_a_far_end_open),
        cmocka_unit_test(one_pair_and_one_side_give_no_verdict),
        cmocka_unit_test(a_rare_cost_weighs_what_it_costs_however_the_pairs_meet_it),
        cmocka_unit_test(a_gate_that_passes_says_what_it_cannot_rule_out),
        cmocka_unit_test(stopping_at_a_precision_keeps_false_alarms_at_alpha),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
