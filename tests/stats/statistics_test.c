/* The median's interval and the U test, against brute force and values worked out by hand. */
#include "base/memory.h"
#include "benchfmt/scale.h"
#include "stats/median.h"
#include "stats/utest.h"
#include "tests/unit.h"

#include <math.h>

#define assert_near(a, b) assert_true(fabs((a) - (b)) <= 1e-9 * fabs(b))

/* Twice the U of the pooled values that `chosen` has a bit for. */
static int twice_u(const double *pool, size_t count, unsigned chosen)
{
    int sum = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < count; j++)
            if ((chosen >> i & 1) && !(chosen >> j & 1))
                sum += 1 + ORDER(pool[i], pool[j]);
    return sum;
}

static double p_by_every_split(const double *pool, size_t count, size_t first)
{
    int observed = twice_u(pool, count, (1U << first) - 1);
    double all = 0, at_most = 0, at_least = 0;
    for (unsigned chosen = 0; chosen < 1U << count; chosen++) {
        if ((size_t)__builtin_popcount(chosen) != first)
            continue;
        int u = twice_u(pool, count, chosen);
        all++;
        at_most += u <= observed;
        at_least += u >= observed;
    }
    return fmin(1, 2 * fmin(at_most, at_least) / all);
}

static int rising(const void *a, const void *b)
{
    return ORDER(*(const double *)a, *(const double *)b);
}

TEST(the_exact_p_is_that_of_counting_every_split)
{
    unsigned seed = 1;
    for (int trial = 0; trial < 600; trial++) {
        size_t m = 1 + (size_t)rand_r(&seed) % 6, n = 1 + (size_t)rand_r(&seed) % 6;
        int levels = trial % 3 ? 2 + trial % 7 : 1000000;
        double pool[12];
        for (size_t i = 0; i < m + n; i++)
            pool[i] = rand_r(&seed) % levels;
        qsort(pool, m, sizeof *pool, rising);
        qsort(pool + m, n, sizeof *pool, rising);
        assert_near(utest_p(pool, m, pool + m, n), p_by_every_split(pool, m + n, m));
        assert_near(utest_p(pool + m, n, pool, m), p_by_every_split(pool, m + n, m));
    }
}

TEST(ties_with_unequal_sizes_raise_no_false_alarm)
{
    assert_near(utest_p((double[]){100, 101, 101, 101, 101}, 5, (double[]){100}, 1), 2.0 / 3);
}

TEST(fifty_a_side_is_exact_though_its_splits_overflow_64_bits)
{
    double even[50], odd[50];
    for (int i = 0; i < 50; i++) {
        even[i] = 2 * i;
        odd[i] = 2 * i + 1;
    }
    assert_near(utest_least_p(50, 50), 2 / 100891344545564193334812497256.0);
    /* U is 25 below its mean, and its deviation is 145. */
    assert_true(fabs(utest_p(even, 50, odd, 50) - erfc(24.5 / 145.06 / sqrt(2))) < 0.002);
}

TEST(the_samples_needed_follow_from_the_least_p)
{
    assert_int_equal(utest_samples_needed(0.05, 9), 4);
    assert_int_equal(utest_samples_needed(0.1, 9), 3);
    assert_int_equal(utest_samples_needed(1e-6, 9), 0);
    assert_int_equal(median_samples_needed(0.95, 50), 6);
    assert_int_equal(median_samples_needed(1, 50), 0);
}

TEST(the_interval_covers_the_median_as_often_as_it_claims)
{
    for (size_t n = 6; n <= 30; n++) {
        struct ranks ranks = median_ranks(n, 0.95);
        double covered = 0, chance = ldexp(1, -(int)n);
        for (size_t below = 0; below < ranks.high; below++) {
            covered += below >= ranks.low ? chance : 0;
            chance *= (double)(n - below) / (double)(below + 1);
        }
        assert_true(covered >= 0.95 && covered < 0.99);
    }
    assert_int_equal(median_ranks(100, 0.95).low, 40);
    assert_int_equal(median_ranks(100, 0.95).high, 60);
}

TEST(the_mode_is_the_least_of_the_commonest)
{
    assert_true(summarize_by_mode((double[]){1, 2, 2, 3, 3}, 5).center == 2);
}

TEST(scaled_numbers_keep_four_digits)
{
    assert_string_equal(scaled_in_unit(1500, "ns/op").text, "1.500µ");
    assert_string_equal(scaled_in_unit(999.96, "ns/op").text, "1.000µ");
    assert_string_equal(scaled_in_unit(0.0123, "ns/op").text, "0.01230n");
    assert_string_equal(scaled_in_unit(2, "MB/s").text, "1.907Mi");
    assert_string_equal(scaled_in_unit(0, "B/op").text, "0.000");
}

TEST(the_shortest_form_reads_back)
{
    assert_string_equal(shortest(0.00025).text, "0.00025");
    assert_string_equal(shortest(999999).text, "999999");
    assert_string_equal(shortest(1e6).text, "1e+06");
    assert_string_equal(shortest(3 * 1e-9).text, "3.0000000000000004e-09");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_exact_p_is_that_of_counting_every_split),
        cmocka_unit_test(ties_with_unequal_sizes_raise_no_false_alarm),
        cmocka_unit_test(fifty_a_side_is_exact_though_its_splits_overflow_64_bits),
        cmocka_unit_test(the_samples_needed_follow_from_the_least_p),
        cmocka_unit_test(the_interval_covers_the_median_as_often_as_it_claims),
        cmocka_unit_test(the_mode_is_the_least_of_the_commonest),
        cmocka_unit_test(scaled_numbers_keep_four_digits),
        cmocka_unit_test(the_shortest_form_reads_back),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
