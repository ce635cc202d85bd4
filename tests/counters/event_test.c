/* Event names. The expected codes are those of perf_event_open(2) and the vendors' manuals. */
#include "base/buffer.h"
#include "base/memory.h"
#include "counters/pmu/event_list.h"
#include "counters/pmu/pfm.h"
#include "tests/unit.h"

#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static struct event parsed(const char *name)
{
    struct event event;
    struct error err;
    if (!event_parse(name, &event, &err))
        fail_msg("%s", err.text);
    return event;
}

static void assert_encoding(const char *name, uint32_t type, uint64_t config)
{
    struct event event = parsed(name);
    assert_int_equal(event.attr.type, type);
    assert_int_equal(event.attr.config, config);
    assert_string_equal(event.name, name);
}

static void assert_refused(const char *text, const char *words)
{
    struct event_list list = {0};
    struct error err;
    assert_false(event_list_parse(text, &list, &err));
    assert_contains(err.text, words);
    event_list_free(&list);
}

static void assert_list(const char *text, const char *names)
{
    struct event_list list = {0};
    struct error err;
    struct buffer got = {0};
    assert_true(event_list_parse(text, &list, &err));
    for (size_t i = 0; i < list.count; i++)
        buffer_printf(&got, "%s%s", i ? " " : "", list.items[i].event.name);
    assert_string_equal(buffer_text(&got), names);
    buffer_free(&got);
    event_list_free(&list);
}

TEST(generic_cache_and_raw_events_need_no_libpfm)
{
    assert_encoding("cycles", 0, 0);
    assert_encoding("ref-cycles", 0, 9);
    assert_encoding("branch-misses", 0, 5);
    assert_encoding("cs", 1, 3);
    assert_encoding("L1-dcache-load-misses", 3, 0x10000);
    assert_encoding("LLC-loads", 3, 2);
    assert_encoding("dTLB-store-misses", 3, 0x10103);
    assert_encoding("node-prefetches", 3, 0x206);
    assert_encoding("r01c2", 4, 0x1c2);
    assert_encoding("r0x1000000C0:k", 4, 0x1000000c0);
    assert_null(libpfm_cpu());
}

TEST(modifiers_choose_the_scope)
{
    static const char *const cases[][2] = {
        {"cycles", "user"},           {"cycles:u", "user"},       {"cycles:k", "kernel"},
        {"cycles:uk", "user+kernel"}, {"rc0:k:u", "user+kernel"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct event event = parsed(cases[i][0]);
        assert_string_equal(event_scope(&event), cases[i][1]);
        assert_int_equal(event.scoped, i > 0);
    }
}

TEST(lists_expand_sets_and_drop_repeats)
{
    assert_list("default", "cycles instructions branch-misses cache-misses");
    assert_list(" branch-misses , branch,cycles:u", "branch-misses branches cycles:u");
    assert_list("none", "");
}

TEST(a_bad_list_is_refused_with_its_cause)
{
    assert_refused("cycels", "did you mean cycles");
    assert_refused("cycles,L1-dcache-misses", "L1-dcache-load-misses");
    assert_refused("defualt", "did you mean default");
    assert_refused("cycles:x", "use :u, :k or :uk");
    assert_refused("cycles:", "use :u, :k or :uk");
    assert_refused("iTLB-stores", "\"iTLB-stores\"");
    assert_refused("r12345678901234567", "\"r12345678901234567\"");
    assert_refused("cycles,,instructions", "missing");
    assert_refused("", "missing");
    assert_refused("cycles instructions", "not one word");
    assert_refused("none,cycles", "beside other events");
}

TEST(a_cpu_that_libpfm_does_not_know_is_named_as_the_cause)
{
    assert_refused("mem_load_retired.l3_miss", "libpfm4 does not know this CPU");
    assert_refused("mem_load_retired.l3_miss", "cpu/event=");
}

TEST(lists_and_names_have_limits)
{
    struct buffer text = {0};
    for (int i = 0; i <= MAX_EVENTS; i++)
        buffer_printf(&text, "%sr%x", i ? "," : "", i);
    assert_refused(text.data, "more than 128 events");
    buffer_clear(&text);
    buffer_printf(&text, "%0*d", MAX_EVENT_NAME + 1, 0);
    assert_refused(text.data, "longer than 255 bytes");
    buffer_free(&text);
}

TEST(intel_events_encode)
{
    assert_string_equal(libpfm_cpu(), getenv("LIBPFM_FORCE_PMU"));
    assert_encoding("INST_RETIRED:ANY_P", 4, 0xc0);
    assert_encoding("BR_MISP_RETIRED:ALL_BRANCHES", 4, 0xc5);
    assert_encoding("mem_load_retired.l3_miss:k", 4, 0x20d1);
    assert_encoding("INST_RETIRED:ANY_P:c=2:i", 4, 0x028000c0);
    assert_encoding("cycles", 0, 0);
}

TEST(an_offcore_event_keeps_its_second_register)
{
    struct event event = parsed("OFFCORE_RESPONSE_0:DMND_DATA_RD:ANY_RESPONSE");
    assert_int_equal(event.attr.config, 0x01b7);
    assert_int_equal(event.attr.config1, 0x10001);
}

TEST(sapphire_rapids_events_have_the_codes_of_intels_tables)
{
    assert_encoding("topdown.slots", 4, 0x400);
    assert_encoding("topdown.bad_spec_slots", 4, 0x4a4);
    assert_encoding("TOPDOWN:BACKEND_BOUND_SLOTS", 4, 0x2a4);
    assert_encoding("topdown.br_mispredict_slots", 4, 0x8a4);
    assert_encoding("topdown.memory_bound_slots:k", 4, 0x10a4);
    assert_encoding("inst_retired.any", 4, 0xc0);
    assert_encoding("arith.idiv_active", 4, 0x10008b0);
    assert_encoding("ARITH:IDIV_ACTIVE:c=2", 4, 0x20008b0);
    assert_encoding("uops_retired.ms", 4, 0x4c2);
    assert_int_equal(parsed("uops_retired.ms").attr.config1, 8);
}

TEST(ice_lake_events_have_the_codes_of_intels_tables)
{
    assert_encoding("topdown.backend_bound_slots", 4, 0x2a4);
    assert_encoding("mem_load_misc_retired.uc", 4, 0x4d4);
}

TEST(zen_3_events_encode)
{
    assert_encoding("RETIRED_INSTRUCTIONS", 4, 0xc0);
    assert_encoding("RETIRED_BRANCH_INSTRUCTIONS_MISPREDICTED", 4, 0xc3);
    assert_encoding("CYCLES_NOT_IN_HALT:u", 4, 0x76);
    struct event event = parsed("CYCLES_NOT_IN_HALT:k=1");
    assert_string_equal(event_scope(&event), "kernel");
}

TEST(a_wrong_or_missing_umask_gets_suggestions)
{
    assert_refused("MEM_LOAD_RETIRED:L3_MIS", "did you mean MEM_LOAD_RETIRED:L3_MISS");
    assert_refused("MEM_LOAD_RETIRED", "did you mean MEM_LOAD_RETIRED:");
    assert_refused("MEM_LAOD_RETIRED:L3_MISS", "did you mean MEM_LOAD_RETIRED:L3_MISS");
}

static void parse_and_count(void *count, const char *name, const char *description)
{
    parsed(name);
    assert_non_null(description);
    ++*(size_t *)count;
}

TEST(every_listed_name_parses)
{
    size_t own = 0, from_libpfm = 0;
    catalog_visit(parse_and_count, &own);
    libpfm_visit(parse_and_count, &from_libpfm);
    assert_true(own > 50 && from_libpfm > 200);
}

/* libpfm4 makes up its mind about the CPU once, so each CPU needs a process of its own. */
static bool is_child_on(const char *cpu, int *failures)
{
    int status;
    fflush(NULL);
    if (fork() == 0)
        return setenv("LIBPFM_FORCE_PMU", cpu, 1) == 0;
    *failures += wait(&status) < 0 || status != 0;
    return false;
}

int main(void)
{
    const struct CMUnitTest unknown[] = {
        cmocka_unit_test(generic_cache_and_raw_events_need_no_libpfm),
        cmocka_unit_test(modifiers_choose_the_scope),
        cmocka_unit_test(lists_expand_sets_and_drop_repeats),
        cmocka_unit_test(a_bad_list_is_refused_with_its_cause),
        cmocka_unit_test(a_cpu_that_libpfm_does_not_know_is_named_as_the_cause),
        cmocka_unit_test(lists_and_names_have_limits),
    };
    const struct CMUnitTest skylake[] = {
        cmocka_unit_test(intel_events_encode),
        cmocka_unit_test(an_offcore_event_keeps_its_second_register),
        cmocka_unit_test(a_wrong_or_missing_umask_gets_suggestions),
    };
    const struct CMUnitTest sapphire_rapids[] = {
        cmocka_unit_test(intel_events_encode),
        cmocka_unit_test(sapphire_rapids_events_have_the_codes_of_intels_tables),
        cmocka_unit_test(every_listed_name_parses),
    };
    const struct CMUnitTest ice_lake[] = {
        cmocka_unit_test(ice_lake_events_have_the_codes_of_intels_tables)};
    const struct CMUnitTest zen_3[] = {cmocka_unit_test(zen_3_events_encode)};
    int failures = 0;
    if (is_child_on("a_cpu_of_tomorrow", &failures))
        return cmocka_run_group_tests(unknown, NULL, NULL);
    if (is_child_on("skl", &failures))
        return cmocka_run_group_tests(skylake, NULL, NULL);
    if (is_child_on("icx", &failures))
        return cmocka_run_group_tests(ice_lake, NULL, NULL);
    if (is_child_on("spr", &failures))
        return cmocka_run_group_tests(sapphire_rapids, NULL, NULL);
    if (is_child_on("amd64_fam19h_zen3", &failures))
        return cmocka_run_group_tests(zen_3, NULL, NULL);
    return failures;
}
