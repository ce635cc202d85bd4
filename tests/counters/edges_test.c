/* Taking the harness's share out of counts. */
#include "counters/pmu/edges.h"
#include "tests/unit.h"

TEST(each_batch_and_each_pause_is_paid_for_once)
{
    const struct edge_sums sums = {
        .counted.of[AMOUNT_MEMBERS] = 50 * 102 + 3 * 400 + 100 * 90,
        .start_and_stop.of[AMOUNT_MEMBERS] = 400,
        .pause_and_resume.of[AMOUNT_MEMBERS] = 90,
        .iterations = 50,
        .batches = 3,
        .pauses = 100,
    };
    assert_true(edges_per_op(&sums).of[AMOUNT_MEMBERS] == 102);
}

TEST(noise_in_the_probes_never_makes_a_count_negative)
{
    const struct edge_sums sums = {
        .counted.of[AMOUNT_MEMBERS] = 2,
        .start_and_stop.of[AMOUNT_MEMBERS] = 3,
        .iterations = 1,
        .batches = 1,
    };
    assert_true(edges_per_op(&sums).of[AMOUNT_MEMBERS] == 0);
}

TEST(disturbed_probes_are_outvoted)
{
    const struct amounts probes[EDGE_PROBES] = {
        {{9000, 2}}, {{400, 0}}, {{400, 0}}, {{401, 0}}, {{400, 1}},
    };
    struct amounts median = amounts_median(probes);
    assert_true(median.of[0] == 400 && median.of[1] == 0);
}

TEST(cpu_time_is_wall_time_only_for_a_region_too_short_to_sleep_in)
{
    struct edge_sums sums = {
        .counted.of[AMOUNT_CPU_NS] = 1150,
        .start_and_stop.of[AMOUNT_CPU_NS] = 1200,
        .iterations = 2,
        .batches = 1,
        .timed_ns = 80,
    };
    assert_true(edges_cpu_ns_per_op(&sums, AMOUNT_CPU_NS) == 40);
    sums.counted.of[AMOUNT_CPU_NS] = 7200;
    sums.timed_ns = 1000000;
    assert_true(edges_cpu_ns_per_op(&sums, AMOUNT_CPU_NS) == 3000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_batch_and_each_pause_is_paid_for_once),
        cmocka_unit_test(noise_in_the_probes_never_makes_a_count_negative),
        cmocka_unit_test(disturbed_probes_are_outvoted),
        cmocka_unit_test(cpu_time_is_wall_time_only_for_a_region_too_short_to_sleep_in),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
