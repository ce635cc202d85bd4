/* The modelled core, with round constants, on logs whose cycles can be worked out by hand. */
#include "base/random.h"
#include "counters/model/constants.h"
#include "counters/model/core.h"
#include "tests/counters/made_log.h"

#include <math.h>

enum { TEXT = 0x400000, DATA = 0x10000000, TRIPS = 20000 };
enum { WIDTH = 4, LOAD = 4, DIVIDE = 20, WRONG_GUESS = 15, LOCKED = 18, BLOCKED = 12, FORWARD = 5 };
enum { TO_L2 = 10, TO_L3 = 40, TO_MEMORY = 300, SCATTERED = 30, STREAMED = 8, TO_WALK = 50 };

static struct core_constants round_constants(void)
{
    struct core_constants constants = {
        .geometry = geometry_fixed,
        .cycle_ns = 1,
        .window = 200,
        .miss_latency = {0, TO_L2, TO_L3, TO_MEMORY},
        .miss_interval = {[LEVEL_L2] = {{2, 2}, {2, 2}, {9, 9}},
                          [LEVEL_MEMORY] = {{STREAMED, STREAMED}, {SCATTERED, SCATTERED}}},
        .tlb_entries = {64, 8192},
        .tlb_latency = {0, TO_WALK},
    };
    for (size_t i = 0; i < OP_COUNT; i++)
        constants.costs[i] = (struct operation_cost){1, 1.0F / WIDTH};
    constants.costs[OP_MULTIPLY] = (struct operation_cost){3, 1};
    constants.costs[OP_DIVIDE_32] = (struct operation_cost){DIVIDE, DIVIDE / 2.0F};
    constants.costs[OP_BLOCKED] = (struct operation_cost){BLOCKED, BLOCKED};
    constants.costs[OP_LOAD].latency = LOAD;
    constants.costs[OP_FORWARD].latency = FORWARD;
    constants.costs[OP_MISPREDICT].latency = WRONG_GUESS;
    constants.costs[OP_LOCKED].latency = LOCKED;
    return constants;
}

static struct core_model *model;
static struct made_log *made;
static struct stalls found;

static void open_model(struct core_constants constants)
{
    stalls_free(&found);
    model = core_model_new(&constants);
    made = log_new(core_model_sink(model));
}

static void start(void)
{
    log_flush(made);
    core_model_start(model, UINT64_MAX);
}

static void finish(void)
{
    log_free(made);
    core_model_finish(model, &found);
    core_model_free(model);
}

#define assert_each_trip(value, expected) assert_near((double)(value) / TRIPS, expected)
#define assert_near(value, expected)                                                               \
    assert_float_equal((value), (expected), (0.02F + 0.02F * fabsf((float)(expected))))

/* Replays one block TRIPS times; all its accesses are at DATA. */
#define REPEAT(name) repeat(name, (size_t)(name##_end - (name)))
static void repeat(const uint8_t *bytes, size_t size)
{
    open_model(round_constants());
    uint64_t block = log_block(made, TEXT, bytes, size);
    RUN(made, block, DATA, DATA, DATA);
    start();
    for (int i = 0; i < TRIPS; i++)
        RUN(made, block, DATA, DATA, DATA);
    finish();
}

CODE(one_chain, "imul %rsi,%rax; imul %rsi,%rax; add $1,%rdx; imul %rsi,%rax");
CODE(three_chains, "imul %rsi,%rax; imul %rsi,%rbx; imul %rsi,%rcx");

TEST(a_chain_takes_its_latencies_and_is_marked)
{
    REPEAT(one_chain);
    assert_each_trip(found.total.cycles, 9);
    assert_each_trip(found.total.saved[STALL_CHAINS], 6);
    assert_each_trip(found.total.saved[STALL_DIVISION], 0);
    assert_int_equal(found.total.instructions, 4 * TRIPS);
    for (size_t i = 0; i < 4; i++) {
        assert_each_trip(found.sites[i].counts.on_chain, i != 2);
        assert_each_trip(found.sites[i].counts.chain_cycles, i != 2 ? 3 : 0);
    }

    REPEAT(three_chains);
    assert_each_trip(found.total.cycles, 3);
    assert_each_trip(found.total.saved[STALL_CHAINS], 0);
}

CODE(cleared, "xor %eax,%eax; imul %rsi,%rax; imul %rsi,%rax");
CODE(byte_cleared, "mov $0,%al; imul %rsi,%rax; imul %rsi,%rax");
CODE(copied, "mov %rax,%rbx; imul %rsi,%rbx; mov %rbx,%rax");
CODE(converted, "cvtsi2sd %rax,%xmm0; mulsd %xmm1,%xmm0; mulsd %xmm1,%xmm0");
CODE(carried, "adc %rsi,%rax; inc %rcx; adc %rsi,%rbx");
CODE(fused, "1: nop; nop; nop; cmp %rsi,%rdi; jne 1b");
CODE(masked, "vpaddd %zmm1,%zmm2,%zmm0{%k1}; vpaddd %zmm1,%zmm0,%zmm0");

TEST(registers_link_instructions_as_on_a_real_core)
{
    REPEAT(cleared);
    assert_each_trip(found.total.cycles, 2);
    REPEAT(byte_cleared);
    assert_each_trip(found.total.cycles, 7);
    REPEAT(copied);
    assert_each_trip(found.total.cycles, 3);
    REPEAT(converted);
    assert_each_trip(found.total.cycles, 3);
    REPEAT(carried);
    assert_each_trip(found.total.cycles, 2);
    REPEAT(fused);
    assert_each_trip(found.total.cycles, 1);
    REPEAT(masked);
    assert_each_trip(found.total.cycles, 2);
}

CODE(dividing, "mov %esi,%eax; xor %edx,%edx; div %ecx; add %edx,%ebx");

TEST(the_divider_is_a_cause_of_its_own)
{
    REPEAT(dividing);
    assert_each_trip(found.total.cycles, DIVIDE / 2.0);
    assert_each_trip(found.sites[2].counts.saved[STALL_DIVISION], DIVIDE / 2.0 - 1);
    assert_each_trip(found.total.saved[STALL_CHAINS], 0);
}

CODE(calling_the_kernel,
     "syscall; mov %esi,%eax; xor %edx,%edx; div %ecx; nop; rdtsc; pause; nop; nop");

TEST(instructions_that_no_variant_frees_leave_the_causes_alone)
{
    REPEAT(calling_the_kernel);
    assert_each_trip(found.total.saved[STALL_DIVISION], DIVIDE);
    assert_each_trip(found.total.saved[STALL_ATOMICS], 0);
    assert_each_trip(found.sites[3].counts.saved[STALL_DIVISION], DIVIDE);
}

CODE(reloading, "mov %rax,(%rdi); mov (%rdi),%eax");
CODE(widening, "mov %esi,(%rdi); nop; mov (%rdi),%rax; nop");

TEST(a_load_wider_than_its_store_is_blocked)
{
    REPEAT(reloading);
    assert_each_trip(found.total.cycles, FORWARD);
    assert_int_equal(found.total.blocked_loads, 0);

    REPEAT(widening);
    assert_each_trip(found.total.cycles, BLOCKED);
    assert_each_trip(found.sites[2].counts.saved[STALL_FORWARDING], BLOCKED - 1);
    assert_each_trip(found.sites[2].counts.blocked_loads, 1);
    assert_ptr_equal(found.sites[2].blocking_store, &found.sites[0]);
}

CODE(locking, "nop; nop; nop; lock addl $1,(%rdi)");

TEST(a_locked_instruction_waits_for_the_one_before)
{
    REPEAT(locking);
    assert_each_trip(found.total.cycles, LOCKED);
    assert_each_trip(found.sites[3].counts.saved[STALL_ATOMICS], LOCKED - 1);
    assert_each_trip(found.total.saved[STALL_CHAINS], 0);
}

CODE(guessing, "test %eax,%eax; jnz .+64");
CODE(skipped, "nop; nop; nop");

TEST(a_misprediction_is_charged_to_its_branch)
{
    open_model(round_constants());
    uint64_t branch = BLOCK(made, TEXT, guessing), seed = 1;
    uint64_t ways[] = {BLOCK(made, log_after(made, branch), skipped),
                       BLOCK(made, TEXT + 66, skipped)};
    start();
    for (int i = 0; i < TRIPS; i++) {
        RUN(made, branch);
        RUN(made, ways[random_next(&seed) % 2]);
    }
    finish();
    const struct stall_counts *counts = &found.sites[1].counts;
    assert_each_trip(counts->branch_misses, 0.5);
    assert_near(counts->saved[STALL_BRANCHES] / (double)counts->branch_misses, WRONG_GUESS + 1);
    assert_near(counts->saved[STALL_BRANCHES], found.total.saved[STALL_BRANCHES]);
}

CODE(chasing, "cmp %rsi,8(%rdi); mov (%rdi),%rdi");
CODE(summing, "add (%rdi),%rax; nop; nop; nop");

/* Goes round `lines` lines, `step` apart. The timed trips follow one whole round. */
#define VISIT(name, ...) visit(name, (size_t)(name##_end - (name)), __VA_ARGS__)
static void visit(const uint8_t *bytes, size_t size, uint64_t lines, uint64_t step, bool shuffled)
{
    open_model(round_constants());
    uint64_t block = log_block(made, TEXT, bytes, size), at = 0;
    for (uint64_t i = 0; i < lines + TRIPS; i++) {
        if (i == lines)
            start();
        /* With a power of two, this generator gives each number once. */
        at = (shuffled ? at * 1664525 + 1013904223 : at + 1) % lines;
        RUN(made, block, DATA + at * step + 8, DATA + at * step);
    }
    finish();
}

TEST(a_pointer_chase_pays_the_latency_of_its_level)
{
    static const struct {
        uint64_t lines;
        enum stall stall;
        double extra;
    } levels[] = {
        {1 << 12, STALL_L2, TO_L2}, {1 << 16, STALL_L3, TO_L3}, {1 << 18, STALL_MEMORY, TO_MEMORY}};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        VISIT(chasing, levels[i].lines, LINE_BYTES, true);
        assert_each_trip(found.total.cycles, LOAD + levels[i].extra);
        assert_each_trip(found.total.saved[levels[i].stall], levels[i].extra);
        assert_each_trip(found.total.saved[STALL_CACHES], levels[i].extra);
        assert_each_trip(found.total.saved[STALL_CHAINS], LOAD);
        assert_each_trip(found.sites[0].counts.misses[i], 1);
        assert_int_equal(found.total.conflicts, 0);
        assert_int_equal(found.sites[0].stride, 0);
    }
}

TEST(a_chase_in_address_order_is_prefetched)
{
    VISIT(chasing, 1 << 18, LINE_BYTES, false);
    assert_each_trip(found.total.cycles, STREAMED);
    assert_int_equal(found.sites[0].stride, LINE_BYTES);
}

TEST(independent_misses_overlap)
{
    VISIT(summing, 1 << 18, LINE_BYTES, true);
    assert_each_trip(found.total.cycles, SCATTERED);
}

TEST(more_pages_than_the_tlb_holds_cost_a_walk)
{
    VISIT(chasing, 1 << 14, PAGE_BYTES + LINE_BYTES, true);
    assert_each_trip(found.total.tlb_misses, 1);
    assert_each_trip(found.total.saved[STALL_TLB], TO_WALK);
}

TEST(a_stride_of_a_page_makes_lines_conflict)
{
    VISIT(summing, 64, PAGE_BYTES, false);
    assert_each_trip(found.sites[0].counts.conflicts, 1);
    assert_each_trip(found.total.cycles, 9);
    assert_int_equal(found.sites[0].stride, PAGE_BYTES);

    VISIT(summing, 64, PAGE_BYTES + LINE_BYTES, false);
    assert_int_equal(found.total.misses[LEVEL_L1], 0);
    assert_each_trip(found.total.cycles, 1);
}

CODE(counting, "addq $1,(%rdi)");

static void write_from_two_threads(uint64_t distance, uint32_t second_space)
{
    open_model(round_constants());
    uint64_t blocks[] = {BLOCK(made, TEXT, counting), BLOCK(made, TEXT + 64, counting)};
    start();
    for (uint32_t turn = 0; turn < 10; turn++) {
        made->thread = turn % 2;
        made->space = turn % 2 * second_space;
        for (uint32_t i = 0; i < 100 * (1 + turn % 2); i++)
            RUN(made, blocks[turn % 2], DATA + turn % 2 * distance);
        log_flush(made);
    }
    finish();
}

TEST(false_sharing_is_other_bytes_of_one_line)
{
    write_from_two_threads(8, 0);
    assert_int_equal(found.threads, 2);
    assert_int_equal(found.sharing_count, 1);
    const struct false_sharing *sharing = found.sharing;
    assert_int_equal(sharing->contended_writes, 500);
    assert_int_equal(sharing->writers[0].data, DATA);
    assert_int_equal(sharing->writers[1].data, DATA + 8);
    assert_int_equal(sharing->writers[1].site->address, TEXT + 64);
    assert_int_equal(sharing->writers[1].writes, 1000);

    write_from_two_threads(0, 0);
    assert_int_equal(found.sharing_count, 0);
    write_from_two_threads(LINE_BYTES, 0);
    assert_int_equal(found.sharing_count, 0);
    write_from_two_threads(8, 1);
    assert_int_equal(found.sharing_count, 0);
}

TEST(the_replay_stops_at_its_limit_and_leaves_paused_work_out)
{
    open_model(round_constants());
    uint64_t block = BLOCK(made, TEXT, three_chains);
    core_model_start(model, 300);
    for (int i = 0; i < TRIPS; i++) {
        made->uncounted = i % 2;
        RUN(made, block);
        log_flush(made);
    }
    assert_int_equal(core_model_instructions(model), 300);
    finish();
    assert_int_equal(found.total.instructions, 300);
    assert_near(found.total.cycles, 300);
}

CODE(filling, "rep stosb");

TEST(long_string_instructions_reach_the_limit_too)
{
    open_model(round_constants());
    uint64_t block = BLOCK(made, TEXT, filling);
    core_model_start(model, TRIPS);
    for (int i = 0; i < TRIPS; i++)
        RUN(made, block, DATA, 100 << 20);
    log_flush(made);
    assert_int_equal(core_model_instructions(model), TRIPS);
    finish();
    assert_int_equal(found.total.instructions, 3);
    assert_near(found.total.cycles / (3.0 * (100 << 20) / LINE_BYTES), STREAMED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_chain_takes_its_latencies_and_is_marked),
        cmocka_unit_test(registers_link_instructions_as_on_a_real_core),
        cmocka_unit_test(the_divider_is_a_cause_of_its_own),
        cmocka_unit_test(instructions_that_no_variant_frees_leave_the_causes_alone),
        cmocka_unit_test(a_load_wider_than_its_store_is_blocked),
        cmocka_unit_test(a_locked_instruction_waits_for_the_one_before),
        cmocka_unit_test(a_misprediction_is_charged_to_its_branch),
        cmocka_unit_test(a_pointer_chase_pays_the_latency_of_its_level),
        cmocka_unit_test(a_chase_in_address_order_is_prefetched),
        cmocka_unit_test(independent_misses_overlap),
        cmocka_unit_test(more_pages_than_the_tlb_holds_cost_a_walk),
        cmocka_unit_test(a_stride_of_a_page_makes_lines_conflict),
        cmocka_unit_test(false_sharing_is_other_bytes_of_one_line),
        cmocka_unit_test(the_replay_stops_at_its_limit_and_leaves_paused_work_out),
        cmocka_unit_test(long_string_instructions_reach_the_limit_too),
    };
    int failed = cmocka_run_group_tests(tests, NULL, NULL);
    stalls_free(&found);
    return failed;
}
