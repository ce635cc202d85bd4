/* The PMU probe, origins and groups, on machines that the fake kernel stands in for. */
#include "counters/pmu/plan.h"
#include "tests/counters/fake_machines.h"
#include "tests/unit.h"

static struct pmu pmu;
static struct plan plan;

static void make_plan(const char *text, const cpu_set_t *cpus)
{
    struct event_list events = {0};
    struct error err;
    assert_true(event_list_parse(text, &events, &err));
    pmu_probe(cpus, &pmu, 1);
    plan_free(&plan);
    plan_make(&plan, &events, &pmu);
    event_list_free(&events);
    assert_int_equal(fake_still_open(), 0);
}

/* Each event's origin, and after it any group. */
static void assert_plan(const char *expected)
{
    struct buffer got = {0};
    for (const struct counter *c = plan.counters; c < plan.counters + plan.count; c++) {
        buffer_printf(&got, "%s%s", got.size ? " " : "", origin_name(c->origin));
        if (counter_in_group(c, c->group))
            buffer_printf(&got, "%zu", c->group);
    }
    assert_string_equal(buffer_text(&got), expected);
    buffer_free(&got);
}

static void assert_no_pmu(const char *words)
{
    make_plan("default,LLC-loads,cycles:k", NULL);
    assert_false(pmu.usable);
    assert_contains(pmu.why_not.text, words);
    assert_plan("clock tracer tracer tracer none none");
    assert_contains(plan.counters[4].why_not, words);
}

TEST(each_refusal_has_its_own_cause_and_remedy)
{
    fake_reset();
    fake_file("/proc/sys/kernel/perf_event_paranoid", "3");
    fake.refusal = ENOENT;
    assert_no_pmu("no PMU");
    assert_null(strstr(pmu.why_not.text, "sysctl"));
    fake.refusal = EACCES;
    assert_no_pmu("perf_event_paranoid is 3");
    assert_contains(pmu.why_not.text, "perf_event_paranoid=2");
    fake.refusal = EPERM;
    assert_no_pmu("container's seccomp policy");
    fake.refusal = ENOSYS;
    assert_no_pmu("or the kernel lacks the call");
    fake.refusal = EBUSY;
    assert_no_pmu("another program holds the PMU");
}

TEST(a_pmu_that_counts_nothing_or_nonsense_is_absent)
{
    static const double factors[] = {0, 0.001, 0.9, 3};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        fake_reset();
        fake.truth = factors[i];
        assert_no_pmu("counts falsely");
    }
    fake_reset();
    fake.dead = 1 << PERF_COUNT_HW_CPU_CYCLES;
    assert_no_pmu("0 cycles");
}

TEST(a_few_instructions_too_many_are_no_lie)
{
    fake_reset();
    fake.truth = 1.001;
    make_plan("default", NULL);
    assert_plan("pmu0 pmu0 pmu0 pmu0");
}

TEST(a_pmu_without_a_free_slot_or_with_short_reads_is_absent)
{
    fake_reset();
    fake.watchdogs = fake.pmus[0].general;
    assert_no_pmu("no free counter");
    fake_reset();
    fake.short_reads = true;
    assert_no_pmu("no free counter");
}

TEST(one_dead_or_unsupported_event_is_left_out_alone)
{
    fake_reset();
    fake.dead = 1 << PERF_COUNT_HW_BRANCH_MISSES | 1 << PERF_COUNT_HW_CACHE_MISSES;
    fake.unsupported = 1 << PERF_COUNT_HW_REF_CPU_CYCLES;
    make_plan("default,ref-cycles", NULL);
    assert_plan("pmu0 pmu0 none pmu0 none"); /* the known loop may well miss no cache */
    assert_contains(plan.counters[2].why_not, "0 branch-misses");
    assert_contains(plan.counters[4].why_not, "not supported");
}

TEST(cycles_and_instructions_share_a_group_wherever_they_stand)
{
    fake_reset();
    make_plan("r1,r2,r3,cycles,page-faults,r4,r5,r6,r7,instructions", NULL);
    assert_plan("pmu0 pmu0 pmu1 pmu0 software0 pmu1 pmu1 pmu1 pmu2 pmu0");
}

TEST(a_slot_that_the_watchdog_holds_is_not_planned_with)
{
    fake_reset();
    fake.watchdogs = 1;
    make_plan("default", NULL);
    assert_plan("pmu0 pmu0 pmu0 pmu1");
}

TEST(a_split_parts_cycles_and_instructions_last)
{
    fake_reset();
    make_plan("r1,instructions,r2,cycles", NULL);
    assert_true(plan_split(&plan, 0));
    assert_plan("pmu1 pmu0 pmu1 pmu0");
    assert_true(plan_split(&plan, 0));
    assert_plan("pmu1 pmu2 pmu1 pmu0");
    assert_false(plan_split(&plan, 0));
}

TEST(a_split_never_parts_a_group_in_braces)
{
    fake_reset();
    make_plan("r1,{r2,r3,r4}", NULL);
    assert_true(plan_split(&plan, 0));
    assert_plan("pmu0 pmu1 pmu1 pmu1");
    assert_false(plan_split(&plan, 1));
}

TEST(a_ratio_needs_one_scope)
{
    size_t instructions, cycles;
    fake_reset();
    make_plan("cycles:k,instructions", NULL);
    assert_false(plan_ratio(&plan, &instructions, &cycles));
    make_plan("cycles:k,instructions,cycles:u", NULL);
    assert_true(plan_ratio(&plan, &instructions, &cycles));
    assert_int_equal(cycles, 2);
}

TEST(what_happens_in_the_kernel_never_comes_from_a_user_only_event)
{
    static const char events[] = "task-clock,page-faults,cs,migrations,minor-faults,cs:u,cycles:k";
    fake_reset();
    make_plan(events, NULL);
    assert_plan("software0 software0 software0 software0 software0 none pmu0");
    fake_file("/proc/sys/kernel/perf_event_paranoid", "2");
    fake.kernel_refusal = EACCES;
    make_plan(events, NULL);
    assert_plan("software0 rusage rusage none software0 none none");
    assert_string_equal(event_scope(&plan.counters[4].event), "user");
    assert_contains(plan.counters[6].why_not, "perf_event_paranoid=1");
    fake.refusal = EPERM;
    make_plan(events, NULL);
    assert_plan("rusage rusage rusage none none none none");
}

TEST(a_hybrid_cpu_is_counted_on_its_fast_cores)
{
    fake_alder_lake();
    make_plan("cycles,LLC-loads,rc0", NULL);
    assert_plan("pmu0 pmu0 pmu0");
    assert_string_equal(pmu.core_type, "cpu_core");
    assert_int_equal(CPU_COUNT(&fake.affinity), 8);
    cpu_set_t cpus = fake.affinity;
    pmu_narrow(&pmu, &cpus);
    assert_int_equal(CPU_COUNT(&cpus), 6);
    assert_true(CPU_ISSET(5, &cpus) && !CPU_ISSET(6, &cpus));
}

TEST(work_pinned_to_an_efficiency_core_is_counted_there)
{
    fake_alder_lake();
    cpu_set_t cpus;
    CPU_ZERO(&cpus);
    CPU_SET(6, &cpus);
    make_plan("instructions,LLC-loads,rc0", &cpus);
    assert_plan("pmu0 pmu0 pmu0");
    assert_string_equal(pmu.core_type, "cpu_atom");
    assert_int_equal(plan.counters[0].event.attr.config, 0xa00000001);
    assert_int_equal(plan.counters[2].event.attr.type, 10);
}

TEST(the_pmu_is_probed_once)
{
    fake_reset();
    const struct pmu *first = pmu_find(NULL);
    size_t opens = fake.opens;
    assert_true(first->usable && opens > 0);
    assert_ptr_equal(pmu_find(&fake.affinity), first);
    assert_int_equal(fake.opens, opens);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_refusal_has_its_own_cause_and_remedy),
        cmocka_unit_test(a_pmu_that_counts_nothing_or_nonsense_is_absent),
        cmocka_unit_test(a_few_instructions_too_many_are_no_lie),
        cmocka_unit_test(a_pmu_without_a_free_slot_or_with_short_reads_is_absent),
        cmocka_unit_test(one_dead_or_unsupported_event_is_left_out_alone),
        cmocka_unit_test(cycles_and_instructions_share_a_group_wherever_they_stand),
        cmocka_unit_test(a_slot_that_the_watchdog_holds_is_not_planned_with),
        cmocka_unit_test(a_split_parts_cycles_and_instructions_last),
        cmocka_unit_test(a_split_never_parts_a_group_in_braces),
        cmocka_unit_test(a_ratio_needs_one_scope),
        cmocka_unit_test(what_happens_in_the_kernel_never_comes_from_a_user_only_event),
        cmocka_unit_test(a_hybrid_cpu_is_counted_on_its_fast_cores),
        cmocka_unit_test(work_pinned_to_an_efficiency_core_is_counted_there),
        cmocka_unit_test(the_pmu_is_probed_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
