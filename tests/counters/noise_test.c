/* The sources of noise, read from a fake /sys and /proc. */
#include "counters/pmu/noise.h"
#include "tests/counters/fake_kernel.h"
#include "tests/unit.h"

#define CPUS "/sys/devices/system/cpu/"

static void assert_level(const char *name, enum noise_level level, const char *words)
{
    const struct noise_source *source = noise_sources;
    while (strcmp(source->name, name) != 0)
        source++;
    struct error finding;
    assert_int_equal(source->check(&finding), level);
    assert_contains(finding.text, words);
}

TEST(a_setting_that_is_missing_is_not_called_quiet)
{
    fake_reset();
    struct error finding;
    for (const struct noise_source *source = noise_sources; source->name; source++)
        assert_int_equal(source->check(&finding), NOISE_UNKNOWN);
}

TEST(each_setting_is_read_both_ways)
{
    static const struct {
        const char *name, *path, *quiet, *noisy, *remedy;
    } cases[] = {
        {"governor", CPUS "cpu0/cpufreq/scaling_governor", "performance", "powersave", "cpupower"},
        {"turbo", CPUS "intel_pstate/no_turbo", "1", "0", "1 to " CPUS "intel_pstate/no_turbo"},
        {"turbo", CPUS "cpufreq/boost", "0", "1", "0 to " CPUS "cpufreq/boost"},
        {"SMT", CPUS "smt/active", "0", "1", "smt/control"},
        {"load", "/proc/loadavg", "0.08 3.00 3.00 1/99 7", "2.50 0.10 0.10 3/99 7", "2.50"},
        {"CPU quota", "/sys/fs/cgroup/cpu.max", "max 100000", "150000 100000", "1.5 CPUs"},
        {"hypervisor", "/proc/cpuinfo", "GenuineIntel\nflags : fpu",
         "GenuineIntel\nflags : fpu hypervisor", "guests"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        fake_reset();
        fake_file(cases[i].path, cases[i].quiet);
        assert_level(cases[i].name, NOISE_QUIET, "");
        fake_file(cases[i].path, cases[i].noisy);
        assert_level(cases[i].name, NOISE_NOISY, cases[i].remedy);
    }
}

TEST(the_governor_matters_on_every_cpu_that_we_may_use)
{
    fake_reset();
    fake_file(CPUS "cpu0/cpufreq/scaling_governor", "performance");
    fake_file(CPUS "cpu3/cpufreq/scaling_governor", "schedutil");
    fake_file(CPUS "cpu4/cpufreq/scaling_governor", "performance");
    assert_level("governor", NOISE_NOISY, "schedutil");
    CPU_CLR(3, &fake.affinity);
    assert_level("governor", NOISE_QUIET, "performance");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_setting_that_is_missing_is_not_called_quiet),
        cmocka_unit_test(each_setting_is_read_both_ways),
        cmocka_unit_test(the_governor_matters_on_every_cpu_that_we_may_use),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
