/* Callgrind's dumps and logs, and the size of a batch. */
#include "base/clock.h"
#include "base/memory.h"
#include "counters/callgrind/callgrind.h"
#include "runner/instruments/callgrind/size.h"
#include "tests/unit.h"

#define HEAD "positions: instr\nevents: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw Bc Bcm Bi Bim\n"
#define TAIL "totals: 1\n"

static struct strings objects;

static struct callgrind_dump parse(const char *text)
{
    struct callgrind_dump dump = {0};
    struct error err;
    if (!callgrind_dump_parse(text, strlen(text), &objects, &dump, &err))
        fail_msg("%s", err.text);
    return dump;
}

static uint64_t corrected_instructions(const char *text)
{
    struct callgrind_dump dump = parse(text);
    callgrind_dump_correct(&dump);
    uint64_t instructions = callgrind_dump_total(&dump).instructions;
    callgrind_dump_free(&dump);
    return instructions;
}

TEST(an_address_is_summed_over_its_blocks_and_kept_apart_by_object)
{
    struct callgrind_dump dump = parse(HEAD "ob=/a b\nfn=f\n0x10 5 0 0 1 2 4 8 16 32 0 64 0 128\n"
                                            "ob=/c\n0x10 100\nob=/a b\n0x10 2\n" TAIL);
    assert_int_equal(dump.site_count, 2);
    struct callgrind_place place = {callgrind_object(&objects, "/a b", 4), 0x10};
    const struct callgrind_cost *cost = &callgrind_dump_find(&dump, place)->cost;
    assert_int_equal(cost->instructions, 7);
    assert_int_equal(cost->l1_misses, 2 + 4);
    assert_int_equal(cost->cache_misses, 8 + 16 + 32);
    assert_int_equal(cost->branch_misses, 64 + 128);
    callgrind_dump_free(&dump);
}

TEST(a_call_names_its_target_and_adds_no_cost)
{
    struct callgrind_dump dump = parse(HEAD "ob=/a\n0x10 5 0 5\ncob=/c\ncalls=5 0x90 \n0x10 900\n"
                                            "0x15 5\njcnd=4/5 0x10 \n0x15 \n" TAIL);
    assert_int_equal(callgrind_dump_total(&dump).instructions, 10);
    assert_true(dump.sites[0].writes && !dump.sites[1].writes);
    assert_int_equal(dump.edge_count, 2);
    assert_string_equal(objects.items[dump.edges[0].to.object], "/c");
    assert_int_equal(dump.edges[0].to.address, 0x90);
    assert_string_equal(objects.items[dump.edges[1].to.object], "/a");
    assert_int_equal(dump.edges[1].count, 4);
    callgrind_dump_free(&dump);
}

TEST(a_repeated_instruction_counts_once)
{
    assert_int_equal(corrected_instructions(HEAD "ob=/a\n0x10 3\n0x12 3\njump=3 0x12 \n0x12 \n"
                                                 "0x12 300\njcnd=297/300 0x12 \n0x12 \n" TAIL),
                     6);
}

TEST(repeats_that_were_not_collected_do_not_cancel_the_instruction)
{
    assert_int_equal(
        corrected_instructions(HEAD "ob=/a\n0x10 3\n0x12 303\njcnd=9000/300 0x12 \n0x12 \n" TAIL),
        6);
}

TEST(subtraction_stops_at_zero)
{
    struct callgrind_dump dump = parse(HEAD "ob=/a\n0x10 5\n0x20 1\n0x30 7\n" TAIL);
    struct callgrind_dump base = parse(HEAD "ob=/a\n0x10 1\n0x20 2\n0x40 9\n" TAIL);
    callgrind_dump_subtract(&dump, &base);
    assert_int_equal(callgrind_dump_total(&dump).instructions, 4 + 0 + 7);
    callgrind_dump_free(&dump);
    callgrind_dump_free(&base);
}

TEST(a_damaged_dump_is_refused)
{
    static const char *const bad[] = {
        "",
        HEAD "ob=/a\n0x10 5\n",
        HEAD "0x10 5\n" TAIL,
        "ob=/a\n0x10 5\n" TAIL,
        HEAD "ob=/a\n0x10 5x\n" TAIL,
        HEAD "ob=/a\njump=3\n0x10\n" TAIL,
        HEAD "ob=/a\n0x10 99999999999999999999999\n" TAIL,
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        struct callgrind_dump dump = {0};
        struct error err;
        assert_false(callgrind_dump_parse(bad[i], strlen(bad[i]), &objects, &dump, &err));
        callgrind_dump_free(&dump);
    }
}

TEST(the_log_tells_what_valgrind_lacks)
{
    struct error err;
    assert_false(callgrind_log_has_fault("--7-- warning: L3 cache found\n", &err));
    assert_true(
        callgrind_log_has_fault("vex amd64->IR: unhandled instruction bytes: 0x62 0xF1\n", &err));
    assert_contains(err.text, "AVX-512");
}

TEST(instructions_size_a_batch_unless_time_runs_out_first)
{
    struct benchtime second = {.ns = SECOND};
    struct model_probe quiet = {100, 100000, MILLISECOND}, busy = {100, 100000, 3 * MILLISECOND};
    assert_int_equal(model_batch_size(second, 1, quiet), 20000);
    assert_int_equal(model_batch_size(second, 1, busy), 20000);
    assert_int_equal(model_batch_size(second, 10, quiet), 2000);
    assert_int_equal(model_batch_size(second, 1, (struct model_probe){1, 50, SECOND / 6}), 5);
    assert_int_equal(model_batch_size(second, 6, (struct model_probe){1, 50, 9 * SECOND}), 1);
}

TEST(a_fixed_count_is_kept_when_it_fits)
{
    struct model_probe probe = {100, 100000, MILLISECOND};
    assert_int_equal(model_batch_size((struct benchtime){.iterations = 777}, 1, probe), 777);
    assert_int_equal(model_batch_size((struct benchtime){.iterations = 1 << 30}, 1, probe), 20000);
}

TEST(probes_end_even_if_nothing_is_counted)
{
    struct model_probe probe = {1, 0, 0};
    int probes = 0;
    while ((probe.iterations = model_next_probe((struct benchtime){.ns = SECOND}, 1, probe)))
        assert_true(++probes < 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_address_is_summed_over_its_blocks_and_kept_apart_by_object),
        cmocka_unit_test(a_call_names_its_target_and_adds_no_cost),
        cmocka_unit_test(a_repeated_instruction_counts_once),
        cmocka_unit_test(repeats_that_were_not_collected_do_not_cancel_the_instruction),
        cmocka_unit_test(subtraction_stops_at_zero),
        cmocka_unit_test(a_damaged_dump_is_refused),
        cmocka_unit_test(the_log_tells_what_valgrind_lacks),
        cmocka_unit_test(instructions_size_a_batch_unless_time_runs_out_first),
        cmocka_unit_test(a_fixed_count_is_kept_when_it_fits),
        cmocka_unit_test(probes_end_even_if_nothing_is_counted),
    };
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    strings_free(&objects);
    return failures;
}
