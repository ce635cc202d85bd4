/* Top-down, {groups} and sysfs events, from the text of -counters to the units of a result. */
#include "runner/instruments/counting/tally.h"
#include "tests/counters/fake_machines.h"
#include "tests/unit.h"

static struct result result;
static struct buffer groups, notes;

static void count_group(struct tally *tally, size_t number)
{
    struct members members;
    size_t at[MAX_GROUP];
    struct group group;
    struct reading reading;
    struct amounts per_op = {0};
    plan_members(&tally->plan, number, &members, at);
    assert_true(group_open(&group, &members, tally->pmu->type, 0, START_NOW));
    assert_true(groups_read_sum(&group, 1, &reading));
    group_close(&group);
    for (size_t i = 0; i < members.count; i++) {
        per_op.of[AMOUNT_MEMBERS + i] = (double)reading.values[i] / TRIAL_TRIPS;
        buffer_printf(&groups, "%s%s", i ? " " : groups.size ? " | " : "", members.events[i]->name);
    }
    tally_take_group(tally, number, &per_op);
}

/* An op is one trip of the known loop. */
static void count(const char *events)
{
    struct tally tally = {0};
    struct pmu pmu;
    struct error err;
    result_free(&result);
    buffer_free(&groups);
    buffer_free(&notes);
    if (!tally_init(&tally, &(struct counter_options){.events = events}, &err))
        fail_msg("%s", err.text);
    pmu_probe(NULL, &pmu, 1);
    pmu_narrow(&pmu, &fake.affinity);
    assert_true(tally_plan(&tally, &pmu, &err));
    while (tally_next_group(&tally) != NO_GROUP)
        count_group(&tally, tally_next_group(&tally));
    tally_report(&tally, &result);
    notes_extend(&result.notes, &tally.plan_notes);
    for (size_t i = 0; i < result.notes.count; i++)
        buffer_printf(&notes, "%s\n", result.notes.items[i].text);
    tally_free(&tally);
    assert_int_equal(fake_still_open(), 0);
}

static void assert_unit(const char *unit, double expected)
{
    double value;
    if (!result_get(&result, unit, &value))
        fail_msg("no %s: %s", unit, buffer_text(&notes));
    assert_float_equal(value, expected, 1e-4);
}

static void assert_shares(double frontend, double speculation, double backend, double retiring)
{
    assert_unit("frontend-bound-percent", frontend);
    assert_unit("bad-speculation-percent", speculation);
    assert_unit("backend-bound-percent", backend);
    assert_unit("retiring-percent", retiring);
}

static void assert_left_out(const char *events, const char *words)
{
    count(events);
    assert_int_equal(result.count, 0);
    assert_contains(buffer_text(&notes), words);
}

static void use_cpu(size_t cpu)
{
    CPU_ZERO(&fake.affinity);
    CPU_SET(cpu, &fake.affinity);
}

TEST(every_family_gives_the_four_shares_and_nothing_else)
{
    void (*const machines[])(void) = {fake_skylake, fake_sapphire_rapids, fake_alder_lake,
                                      fake_zen_4};
    for (size_t i = 0; i < COUNT_OF(machines); i++) {
        machines[i]();
        count("topdown");
        assert_shares(10, 5, 60, 25);
        assert_int_equal(result.count, 4);
        assert_string_equal(buffer_text(&notes), "");
        count("default,topdown,cache");
        assert_shares(10, 5, 60, 25);
        assert_unit("insn/cycle", 2);
    }
}

TEST(skylake_needs_a_second_pass_only_beside_the_watchdog)
{
    fake_skylake();
    count("topdown");
    assert_string_equal(groups.data, "r3c r019c r02c2 r010e | r010d");
    fake.watchdogs = 0;
    count("topdown");
    assert_string_equal(groups.data, "r3c r019c r02c2 r010e r010d");
}

TEST(an_efficiency_core_has_its_own_codes_for_the_same_names)
{
    fake_alder_lake();
    use_cpu(7);
    count("topdown,topdown-fe-bound");
    assert_shares(40, 20, 20, 20);
    assert_unit("topdown-fe-bound/op", 2);
    assert_string_equal(result.values[0].source, "pmu user cpu_atom");
    assert_left_out("slots", "cpu_atom has no term or event \"slots\"");
    assert_left_out("cpu_core/cycles/", "the work runs on cpu_atom");
}

TEST(efficiency_cores_that_the_kernel_names_nothing_for_go_by_their_model)
{
    fake_alder_lake();
    struct fake_pmu gracemont = fake.pmus[1];
    fake_common();
    fake_cpu("GenuineIntel", 6, 0xbe, "");
    fake.pmus[0] = (struct fake_pmu){4, 0, 7, .general = 6, .fixed = 3, .counts = gracemont.counts};
    count("topdown");
    assert_shares(40, 20, 20, 20);
}

TEST(zen_5_is_wider_and_slots_that_no_share_has_are_noted)
{
    fake_zen_4();
    fake_cpu("AuthenticAMD", 0x1a, 0x44, "");
    count("topdown");
    assert_shares(7.5, 3.75, 45, 18.75);
    assert_contains(buffer_text(&notes), "other thread");
}

TEST(elsewhere_the_shares_are_left_out_with_the_reason)
{
    fake_zen_4();
    fake_cpu("AuthenticAMD", 0x19, 0x21, "");
    assert_left_out("topdown", "frontend-bound-percent, bad-speculation-percent, "
                               "backend-bound-percent and retiring-percent are left out: cperf "
                               "knows the top-down events only of");
    fake_kvm_guest();
    assert_left_out("topdown", "hypervisor does not pass on");
    fake_zen_4();
    fake.watchdogs = 2;
    assert_left_out("topdown", "nmi_watchdog");
    fake_zen_4();
    fake.pmus[0].counts = (const struct fake_count[]){{0x76, 1}, {0}};
    assert_left_out("topdown", "count nothing on a known loop");
    fake.hardware_refusal = ENOENT;
    assert_left_out("topdown", "no PMU");
}

TEST(the_kernel_refuses_a_top_down_group_that_slots_does_not_lead)
{
    fake_sapphire_rapids();
    struct event cycles, slots, retiring;
    struct error err;
    struct group group;
    assert_true(event_parse("cycles", &cycles, &err) && event_parse("slots", &slots, &err) &&
                event_parse("topdown-retiring", &retiring, &err));
    const struct members wrong[] = {{{&retiring}, 1}, {{&cycles, &slots, &retiring}, 3}};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(group_open(&group, &wrong[i], 0, 0, START_NOW));
        assert_int_equal(errno, EINVAL);
    }
}

TEST(slots_is_added_or_moved_to_the_front)
{
    fake_sapphire_rapids();
    count("cycles,topdown-mem-bound,r8000");
    assert_string_equal(groups.data, "slots cycles topdown-mem-bound r8000");
    assert_int_equal(result.count, 3);
    count("{cycles,topdown-retiring,slots},{topdown-bad-spec}");
    assert_string_equal(groups.data, "slots cycles topdown-retiring | slots topdown-bad-spec");
    assert_unit("slots/op", 4.03);
}

TEST(a_group_in_braces_is_counted_whole_or_not_at_all)
{
    fake_skylake();
    count("r1,r2,r3,{r4,r5,faults},r6");
    assert_string_equal(groups.data, "r1 r2 r3 r6 | r4 r5 faults");
    assert_left_out("{r1,r2,r3,r4,r5}", "r4/op and r5/op are left out: these events must be");
}

TEST(an_event_in_two_groups_is_counted_in_both_and_reported_once)
{
    fake_skylake();
    count("{cycles,r1,r2,r3},{cycles,instructions,r4}");
    assert_string_equal(groups.data, "cycles instructions r4 | cycles r1 r2 r3");
    assert_int_equal(result.count, 7);
    assert_unit("insn/cycle", 2);
}

TEST(events_that_few_counters_can_count_are_spread_over_passes)
{
    fake_sapphire_rapids();
    count("r4a4,r8a4,r1d1,r2d1,r4d1,r8d1,rc4,rc5");
    assert_string_equal(groups.data, "r4a4 r1d1 r2d1 r4d1 rc4 rc5 | r8a4 r8d1");
}

TEST(a_counter_that_the_host_holds_is_not_planned_with)
{
    fake_kvm_guest();
    fake.pmus[0].counts = NULL;
    count("r91,r92,r93,r94,r95,r96,r97,r98");
    assert_string_equal(groups.data, "r91 r92 r93 r94 r95 r96 r97 | r98");
    assert_unit("r98/op", 1);
    fake.host_holds = 8;
    assert_left_out("cache-misses", "counts falsely");
}

TEST(a_sysfs_event_has_its_scale_and_unit)
{
    fake_skylake();
    fake_device("msr", "events/", "heat=event=0x07 heat.scale=1e-3 heat.unit=C");
    count("topdown-total-slots,msr/heat/,msr/tsc,name=ticks/");
    assert_unit("topdown-total-slots/op", 3);
    assert_unit("msr/heat/-C/op", 0.001);
    assert_unit("ticks/op", 1);
    assert_string_equal(result.values[2].source, "pmu user+kernel msr");
}

TEST(a_device_that_cannot_count_for_a_process_says_why)
{
    fake_skylake();
    assert_left_out("power/energy-pkg/", "whole machine");
    assert_left_out("msr/tsc/u", "drop the modifier");
    assert_left_out("cpu_atom/event=0x3c/", "not hybrid");
    fake_file("/proc/sys/kernel/perf_event_paranoid", "2");
    fake.kernel_refusal = EACCES;
    assert_left_out("tsc", "perf_event_paranoid=1");
}

TEST(cache_misses_are_those_of_l2_on_amd_alone)
{
    fake_zen_4();
    assert_true(cpu_cache_misses_are_l2());
    fake_skylake();
    assert_false(cpu_cache_misses_are_l2());
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_family_gives_the_four_shares_and_nothing_else),
        cmocka_unit_test(skylake_needs_a_second_pass_only_beside_the_watchdog),
        cmocka_unit_test(an_efficiency_core_has_its_own_codes_for_the_same_names),
        cmocka_unit_test(efficiency_cores_that_the_kernel_names_nothing_for_go_by_their_model),
        cmocka_unit_test(zen_5_is_wider_and_slots_that_no_share_has_are_noted),
        cmocka_unit_test(elsewhere_the_shares_are_left_out_with_the_reason),
        cmocka_unit_test(the_kernel_refuses_a_top_down_group_that_slots_does_not_lead),
        cmocka_unit_test(slots_is_added_or_moved_to_the_front),
        cmocka_unit_test(a_group_in_braces_is_counted_whole_or_not_at_all),
        cmocka_unit_test(an_event_in_two_groups_is_counted_in_both_and_reported_once),
        cmocka_unit_test(events_that_few_counters_can_count_are_spread_over_passes),
        cmocka_unit_test(a_counter_that_the_host_holds_is_not_planned_with),
        cmocka_unit_test(a_sysfs_event_has_its_scale_and_unit),
        cmocka_unit_test(a_device_that_cannot_count_for_a_process_says_why),
        cmocka_unit_test(cache_misses_are_those_of_l2_on_amd_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
