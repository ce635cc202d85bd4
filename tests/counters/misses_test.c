/* The miss models, on logs whose misses can be worked out. */
#include "base/file.h"
#include "base/random.h"
#include "counters/model/misses.h"
#include "tests/counters/made_log.h"

#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

CODE(branch, "test %eax, %eax; jnz .+64");
CODE(jump, "jmp .+64");
CODE(indirect, "jmp *%rax");
CODE(call, "call .+64");
CODE(ret, "ret");
CODE(load, "nop; mov (%rdi), %rax");
CODE(fill, "rep stosb");
CODE(scan, "repne scasb");

enum { KIB = 1024, MIB = KIB * KIB, TEXT = 0x400000, DATA = 0x10000000, STACK = 0x7000000 };

struct rig {
    struct miss_model *model;
    struct made_log *log;
};

static struct rig rig_new(void)
{
    struct miss_model *model = miss_model_new(true, &geometry_fixed);
    return (struct rig){model, log_new(miss_model_sink(model))};
}

static void end_warm_up(struct rig rig)
{
    log_flush(rig.log);
    miss_model_start(rig.model);
}

static struct miss_counts finish(struct rig rig)
{
    log_free(rig.log);
    struct miss_counts total = miss_model_total(rig.model);
    miss_model_free(rig.model);
    return total;
}

/* A decoder's loop over varints of 1, 2, 4 and 6 bytes, as the built-in benchmark mixes them. */
static uint64_t varint_misses(size_t values, int warm_ops, uint64_t text)
{
    static const int lengths[] = {1, 1, 1, 1, 2, 2, 2, 4, 4, 6};
    struct rig rig = rig_new();
    uint64_t first = BLOCK(rig.log, text, branch);
    uint64_t more = BLOCK(rig.log, log_after(rig.log, first), branch);
    uint64_t store = BLOCK(rig.log, log_after(rig.log, more), branch);
    for (int op = 0; op <= warm_ops; op++) {
        end_warm_up(rig);
        uint64_t seed = 1;
        for (size_t i = 0; i < values; i++) {
            RUN(rig.log, first);
            for (int left = lengths[random_next(&seed) % COUNT_OF(lengths)]; left > 1; left--)
                RUN(rig.log, more);
            RUN(rig.log, store);
        }
    }
    return finish(rig).branches;
}

TEST(a_small_input_is_learnt_and_a_large_one_is_not)
{
    assert_in_range(varint_misses(2000, 0, TEXT), 1400, 2400);
    assert_in_range(varint_misses(2000, 10, TEXT), 0, 700);
    assert_in_range(varint_misses(200000, 2, TEXT), 120000, 220000);
}

TEST(branch_misses_do_not_depend_on_where_the_code_is)
{
    assert_int_equal(varint_misses(5000, 1, TEXT), varint_misses(5000, 1, 0x55d3a81f7230));
}

static uint64_t loop_exit_misses(int trips)
{
    struct rig rig = rig_new();
    uint64_t body = BLOCK(rig.log, TEXT, branch);
    uint64_t after = BLOCK(rig.log, log_after(rig.log, body), jump);
    for (int round = 0; round < 200; round++) {
        if (round == 100)
            end_warm_up(rig);
        for (int i = 0; i < trips; i++)
            RUN(rig.log, body);
        RUN(rig.log, after);
    }
    return finish(rig).branches;
}

TEST(a_loop_exit_is_predicted_as_far_as_the_history_reaches)
{
    assert_int_equal(loop_exit_misses(50), 0);
    assert_int_equal(loop_exit_misses(1000), 100);
}

static uint64_t dispatch_misses(int period)
{
    struct rig rig = rig_new();
    uint64_t from = BLOCK(rig.log, TEXT, indirect), cases[4], seed = 0;
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cases[i] = BLOCK(rig.log, TEXT + 64 * (i + 1), jump);
    for (int i = 0; i < 20000; i++) {
        if (i == 10000)
            end_warm_up(rig);
        if (i % period == 0)
            seed = 0;
        RUN(rig.log, from);
        RUN(rig.log, cases[random_next(&seed) % COUNT_OF(cases)]);
    }
    return finish(rig).branches;
}

TEST(indirect_targets_are_predicted_if_they_repeat)
{
    assert_in_range(dispatch_misses(100), 0, 100);
    assert_in_range(dispatch_misses(20000), 7200, 7800);
}

static uint64_t return_misses(int depth, bool same_caller)
{
    struct rig rig = rig_new();
    uint64_t calls[2], returns[2];
    for (size_t i = 0; i < 2; i++) {
        calls[i] = BLOCK(rig.log, TEXT + 64 * i, call);
        returns[i] = BLOCK(rig.log, log_after(rig.log, calls[i]), ret);
    }
    for (int i = 0; i < depth; i++)
        RUN(rig.log, calls[0], STACK);
    RUN(rig.log, returns[1], STACK);
    for (int i = 0; i < depth; i++)
        RUN(rig.log, returns[!same_caller], STACK);
    return finish(rig).branches;
}

TEST(a_return_is_predicted_to_go_to_its_caller)
{
    assert_int_equal(return_misses(20, true), 0);
    assert_int_equal(return_misses(20, false), 20);
}

static struct miss_counts second_sweep(uint64_t data, uint64_t lines, uint64_t stride)
{
    struct rig rig = rig_new();
    uint64_t block = BLOCK(rig.log, TEXT, load);
    for (int sweep = 0; sweep < 2; sweep++) {
        end_warm_up(rig);
        for (uint64_t i = 0; i < lines; i++)
            RUN(rig.log, block, data + i * stride);
    }
    return finish(rig);
}

TEST(a_sweep_misses_the_caches_that_it_does_not_fit)
{
    assert_int_equal(second_sweep(DATA, 32 * KIB / 64, 64).l1, 0);
    struct miss_counts fits = second_sweep(DATA, 8 * MIB / 64, 64);
    assert_int_equal(fits.l1, 8 * MIB / 64);
    assert_int_equal(fits.last_level, 0);
    assert_int_equal(second_sweep(DATA, 16 * MIB / 64, 64).last_level, 16 * MIB / 64);
}

TEST(lines_a_page_apart_share_one_set)
{
    assert_int_equal(second_sweep(DATA, 8, 4096).l1, 0);
    assert_int_equal(second_sweep(DATA, 9, 4096).l1, 9);
}

TEST(cache_misses_do_not_depend_on_where_pages_are_mapped)
{
    uint64_t misses[2];
    for (uint64_t place = 0; place < 2; place++) {
        struct rig rig = rig_new();
        uint64_t block = BLOCK(rig.log, TEXT, load), seed = 1;
        uint64_t bases[] = {DATA + place * 0x13000, 0x7f0000000000 + place * 0x2c5000};
        for (int i = 0; i < 500000; i++)
            RUN(rig.log, block, bases[i % 2] + random_next(&seed) % (5 * MIB));
        misses[place] = finish(rig).last_level;
    }
    assert_true(misses[0] > 10 * MIB / 64);
    assert_int_equal(misses[0], misses[1]);
}

TEST(an_access_touches_every_line_that_it_has_bytes_in)
{
    struct rig rig = rig_new();
    RUN(rig.log, BLOCK(rig.log, TEXT, load), DATA + 60);
    RUN(rig.log, BLOCK(rig.log, TEXT + 64, fill), DATA + MIB, 6400);
    RUN(rig.log, BLOCK(rig.log, TEXT + 128, fill), DATA + 2 * MIB, 0);
    RUN(rig.log, BLOCK(rig.log, TEXT + 192, scan), DATA + 3 * MIB, UINT64_MAX);
    log_flush(rig.log);
    size_t count;
    struct miss_site *sites = miss_model_sites(rig.model, &count);
    assert_int_equal(count, 3);
    assert_int_equal(sites[0].address, TEXT + 1);
    assert_int_equal(sites[0].counts.l1, 2);
    assert_int_equal(sites[1].counts.last_level, 100);
    free(sites);
    assert_int_equal(finish(rig).l1, 103);
}

TEST(threads_share_only_the_last_level_and_processes_nothing)
{
    struct rig rig = rig_new();
    uint64_t block = BLOCK(rig.log, TEXT, load);
    for (uint32_t thread = 0; thread < 3; thread++) {
        rig.log->thread = thread;
        rig.log->space = thread / 2;
        RUN(rig.log, block, DATA);
        log_flush(rig.log);
    }
    struct miss_counts total = finish(rig);
    assert_int_equal(total.l1, 3);
    assert_int_equal(total.last_level, 2);
}

TEST(paused_work_warms_the_caches_and_is_not_counted)
{
    struct rig rig = rig_new();
    uint64_t block = BLOCK(rig.log, TEXT, load);
    rig.log->uncounted = true;
    RUN(rig.log, block, DATA);
    log_flush(rig.log);
    rig.log->uncounted = false;
    RUN(rig.log, block, DATA);
    assert_int_equal(finish(rig).l1, 0);
}

static void describe(const char *folder, int index, const char *const values[4])
{
    static const char *const names[] = {"level", "type", "size", "ways_of_associativity"};
    char path[256];
    struct error err;
    snprintf(path, sizeof path, "%s/index%d", folder, index);
    assert_int_equal(mkdir(path, 0700), 0);
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        snprintf(path, sizeof path, "%s/index%d/%s", folder, index, names[i]);
        assert_true(file_write(path, values[i], strlen(values[i]), &err));
    }
}

static int remove_entry(const char *path, const struct stat *status __attribute__((unused)),
                        int type __attribute__((unused)), struct FTW *walk __attribute__((unused)))
{
    return remove(path);
}

TEST(the_geometry_comes_from_sysfs)
{
    char folder[] = "/tmp/cperf-caches-XXXXXX";
    struct geometry geometry;
    struct error err;
    assert_non_null(mkdtemp(folder));
    describe(folder, 0, (const char *[]){"1\n", "Data\n", "48K\n", "12\n"});
    describe(folder, 1, (const char *[]){"1\n", "Instruction\n", "32K\n", "8\n"});
    assert_false(geometry_read(folder, &geometry, &err));
    assert_contains(err.text, "does not describe");

    describe(folder, 2, (const char *[]){"2\n", "Unified\n", "2048K\n", "16\n"});
    describe(folder, 3, (const char *[]){"3\n", "Unified\n", "107520K\n", "15\n"});
    assert_true(geometry_read(folder, &geometry, &err));
    struct geometry expected = {{{64, 12}, {2048, 16}, {114688, 15}}};
    assert_memory_equal(&geometry, &expected, sizeof expected);
    nftw(folder, remove_entry, 4, FTW_DEPTH);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_small_input_is_learnt_and_a_large_one_is_not),
        cmocka_unit_test(branch_misses_do_not_depend_on_where_the_code_is),
        cmocka_unit_test(a_loop_exit_is_predicted_as_far_as_the_history_reaches),
        cmocka_unit_test(indirect_targets_are_predicted_if_they_repeat),
        cmocka_unit_test(a_return_is_predicted_to_go_to_its_caller),
        cmocka_unit_test(a_sweep_misses_the_caches_that_it_does_not_fit),
        cmocka_unit_test(lines_a_page_apart_share_one_set),
        cmocka_unit_test(cache_misses_do_not_depend_on_where_pages_are_mapped),
        cmocka_unit_test(an_access_touches_every_line_that_it_has_bytes_in),
        cmocka_unit_test(threads_share_only_the_last_level_and_processes_nothing),
        cmocka_unit_test(paused_work_warms_the_caches_and_is_not_counted),
        cmocka_unit_test(the_geometry_comes_from_sysfs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
