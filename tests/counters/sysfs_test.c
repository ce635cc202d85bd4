/* PMU/term=value/, the kernel's names and {groups}. The codes are those that perf gives. */
#include "counters/pmu/event_list.h"
#include "tests/counters/fake_machines.h"
#include "tests/unit.h"

static struct event assert_encoding(const char *name, uint32_t type, uint64_t config,
                                    uint64_t config1)
{
    struct event event;
    struct error err;
    if (!event_parse(name, &event, &err))
        fail_msg("%s", err.text);
    assert_int_equal(event.attr.type, type);
    assert_int_equal(event.attr.config, config);
    assert_int_equal(event.attr.config1, config1);
    return event;
}

/* Each name with the number of its group after it; or the error. */
static void assert_parsed(const char *text, bool parses, const char *expected)
{
    struct event_list list = {0};
    struct error err;
    struct buffer got = {0};
    assert_int_equal(event_list_parse(text, &list, &err), parses);
    for (size_t i = 0; i < list.count; i++)
        buffer_printf(&got, "%s%s@%u", i ? " " : "", list.items[i].event.name,
                      list.items[i].braces);
    if (parses)
        assert_string_equal(buffer_text(&got), expected);
    else
        assert_contains(err.text, expected);
    buffer_free(&got);
    event_list_free(&list);
}

TEST(terms_go_to_the_bits_that_their_format_names)
{
    fake_skylake();
    assert_encoding("cpu/event=0xa3,umask=0x14,cmask=20/", 4, 0x140014a3, 0);
    assert_encoding("cpu/event=0xc0,inv,edge=1,cmask=010/", 4, 0x0a8400c0, 0);
    assert_encoding("cpu/event=0xb7,umask=1,offcore_rsp=0x3fbfc00001/", 4, 0x1b7, 0x3fbfc00001);
    assert_encoding("cpu/config=0x1234,config1=5,period=100003/", 4, 0x1234, 5);
    assert_encoding("cpu/r1a8/", 4, 0x1a8, 0);
    assert_encoding("software/config=2/", 1, 2, 0);
    fake_zen_4();
    assert_encoding("cpu/event=0x1a0,umask=0x1e/", 4, 0x100001ea0, 0);
}

TEST(a_name_of_the_kernels_stands_alone_or_among_terms)
{
    fake_skylake();
    assert_encoding("mem-loads", 4, 0x1cd, 3);
    assert_encoding("MEM-LOADS:u", 4, 0x1cd, 3);
    assert_encoding("cpu/mem-loads,ldlat=28/", 4, 0x1cd, 28);
    assert_encoding("cpu/ldlat=28,mem-loads/", 4, 0x1cd, 28);
    assert_encoding("cpu/cpu-cycles,cmask=1/", 4, 0x100003c, 0);
    assert_encoding("cpu/instructions/", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, 0);
    assert_int_equal(assert_encoding("tsc", 11, 0, 0).kind, EVENT_DEVICE);
    fake_alder_lake();
    assert_encoding("cpu_atom/mem-loads/", 10, 0x5d0, 3);
    assert_encoding("slots", 4, 0x400, 0);
}

TEST(modifiers_follow_the_closing_slash_and_a_name_replaces_all)
{
    fake_skylake();
    struct event event = assert_encoding("cpu/event=0x3c,name='core.cycles'/kpp", 4, 0x3c, 0);
    assert_string_equal(event.name, "core.cycles");
    assert_string_equal(event_scope(&event), "kernel");
    assert_int_equal(event.attr.precise_ip, 2);
    event = assert_encoding("cpu/event=0x3c/:uk", 4, 0x3c, 0);
    assert_string_equal(event_scope(&event), "user+kernel");
    event = assert_encoding("branches/name=b,period=9/k", PERF_TYPE_HARDWARE, 4, 0);
    assert_string_equal(event.name, "b");
    assert_string_equal(event_scope(&event), "kernel");
}

TEST(commas_between_slashes_or_braces_do_not_split_the_list)
{
    fake_skylake();
    assert_parsed("cpu/event=1,umask=2/u,cs", true, "cpu/event=1,umask=2/u@0 cs@0");
    assert_parsed(" { cpu/event = 1, name=a/ , r2 } , r3,{branch}:k", true,
                  "a@1 r2@1 r3@0 branches:k@2 branch-misses:k@2");
    assert_parsed("cycles,{instructions,cycles},instructions", true, "cycles@1 instructions@1");
}

TEST(bad_syntax_is_refused_with_its_cause)
{
    static const char *const cases[][2] = {
        {"cpu/evnt=1/", "cpu has no term or event \"evnt\". Its terms are any, event, umask,"},
        {"cpu/evnt=1/", "did you mean event"},
        {"cpu/mem-lods/", "did you mean mem-loads"},
        {"cpu/event=0x100/", "event takes a number from 0 to 0xff, not \"0x100\""},
        {"cpu/event=3c/", "not \"3c\""},
        {"cpu/event=-1/", "not \"-1\""},
        {"cpu/event=/", "not \"\""},
        {"cpu/config=0x10000000000000000/", "takes a number"},
        {"cpu/event=1,,umask=1/", "no term or event \"\""},
        {"cpu/event=1,cycles", "closing slash"},
        {"cycles/cmask=1/", "cycles takes only name= and period="},
        {"cpu//", "no term says"},
        {"cpu/event=1/x", "bad modifier"},
        {"cpus/event=1/", "no PMU named \"cpus\"; it has cpu, software, msr, power"},
        {"cpu/event=1,name=ns/", "other than ns"},
        {"cpu/event=1,name=a/,cpu/event=2,name=a/", "two events are named \"a\""},
        {"{cycles,instructions", "no group"},
        {"{cycles,{r1}}", "no group"},
        {"cycles}", "brace is out of place"},
        {"{}", "\"{}\" is no group"},
        {"{r1,}", "missing"},
        {"cpu/event=1,name=sec/", "other than ns, sec"},
        {"cpu/event=1,name=MB/", "other units"},
        {"cpu/event=1,name=user-ns/", "other units"},
        {"cpu/event=1,name=failures/", "other units"},
        {"{topdown}", "its own group"},
        {"cycles:pp", "-profile-event"},
    };
    fake_skylake();
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_parsed(cases[i][0], false, cases[i][1]);
}

static void add_name(void *names, const char *name, const char *description)
{
    buffer_printf(names, "%s: %s\n", name, description);
}

TEST(the_kernels_names_are_listed_with_their_terms)
{
    fake_skylake();
    struct buffer names = {0};
    event_visit(add_name, &names);
    assert_contains(names.data, "\nmem-loads: cpu/event=0xcd,umask=0x1,ldlat=3/\n");
    assert_contains(names.data,
                    "\npower/energy-pkg/: power/event=0x02/, times 2.32831e-10, in Joul");
    assert_null(strstr(names.data, ".scale"));
    buffer_free(&names);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(terms_go_to_the_bits_that_their_format_names),
        cmocka_unit_test(a_name_of_the_kernels_stands_alone_or_among_terms),
        cmocka_unit_test(modifiers_follow_the_closing_slash_and_a_name_replaces_all),
        cmocka_unit_test(commas_between_slashes_or_braces_do_not_split_the_list),
        cmocka_unit_test(bad_syntax_is_refused_with_its_cause),
        cmocka_unit_test(the_kernels_names_are_listed_with_their_terms),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
