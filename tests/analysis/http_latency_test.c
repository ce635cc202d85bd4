/* The latency histogram, against a sorted list of the same values. */
#include "analysis/http/latency.h"
#include "base/memory.h"
#include "tests/unit.h"

#include <math.h>

static int compare_values(const void *a, const void *b)
{
    return ORDER(*(const uint64_t *)a, *(const uint64_t *)b);
}

TEST(percentiles_are_within_a_thousandth_at_every_scale)
{
    enum { COUNT = 10000 };
    static uint64_t values[COUNT];
    static struct latencies latencies;
    unsigned short seed[3] = {1, 2, 3};
    for (size_t i = 0; i < COUNT; i++) {
        values[i] = (uint64_t)exp2(erand48(seed) * 45);
        latencies_add(&latencies, values[i]);
    }
    qsort(values, COUNT, sizeof *values, compare_values);
    for (unsigned permille = 1; permille <= 1000; permille++) {
        uint64_t exact = values[permille * (COUNT / 1000) - 1];
        assert_in_range(latencies_percentile(&latencies, permille), exact - exact / 1000,
                        exact + exact / 1000);
    }
    assert_int_equal(latencies.fastest, values[0]);
    assert_int_equal(latencies.slowest, values[COUNT - 1]);
}

TEST(a_percentile_beyond_the_sample_is_the_slowest)
{
    static struct latencies latencies;
    latencies_add(&latencies, 1000001);
    assert_int_equal(latencies_percentile(&latencies, 100), 1000001);
    latencies_add(&latencies, 7000003);
    assert_int_equal(latencies_percentile(&latencies, 999), 7000003);
}

TEST(the_extremes_have_buckets)
{
    static struct latencies latencies;
    latencies_add(&latencies, 0);
    latencies_add(&latencies, UINT64_MAX);
    assert_int_equal(latencies_up_to(&latencies, 0), 1);
    assert_int_equal(latencies_up_to(&latencies, UINT64_MAX / 2), 1);
    assert_int_equal(latencies_up_to(&latencies, UINT64_MAX), 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(percentiles_are_within_a_thousandth_at_every_scale),
        cmocka_unit_test(a_percentile_beyond_the_sample_is_the_slowest),
        cmocka_unit_test(the_extremes_have_buckets),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
