/* Code that only looks like a cause, on sides that are made by hand and so need no clock. */
#include "tests/analysis/scene.h"

static struct routine *on_line(size_t first, size_t end, const char *function, int line,
                               struct routine *routine)
{
    for (struct instruction *at = routine->code + first; at < routine->code + end; at++)
        *ARRAY_PUSH(at->frames, at->frame_count) =
            (struct source_frame){.function = function, .file = "f.c", .line = line};
    return routine;
}

static void add_short_loop_with_a_spill(struct scene *scene)
{
    add_side(scene, OLD,
             ASSEMBLE("1: mov (%%rdi),%%ecx; mov %%ecx,%%edx; add %%edx,%%eax;" STEP "ret"),
             STRETCHES({6, 1000, 999, 1}, {1, 1, 0, 0}));
    add_side(scene, NEW, ASSEMBLE("1: mov (%%rdi),%%ecx; add %%ecx,8(%%rsp);" STEP "ret"),
             STRETCHES({5, 1000, 999, 1}, {1, 1, 0, 0}));
}

TEST(a_spill_does_not_explain_why_its_side_does_less)
{
    struct scene scene = {0};
    add_short_loop_with_a_spill(&scene);
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_SPILLS));
    tear_down(&scene);
}

TEST(a_spill_in_shorter_but_slower_code_explains_the_time)
{
    struct scene scene = {0};
    add_short_loop_with_a_spill(&scene);
    analyse(&scene, 300, 900);
    const struct cause *spills = find(&scene, KIND_SPILLS);
    assert_true(spills && spills->instructions == 1000 && ns_of(&scene, spills) > 500);
    tear_down(&scene);
}

TEST(a_stack_access_accounts_for_one_instruction_at_most)
{
    struct scene scene = {0};
    add_side(&scene, OLD, ASSEMBLE("1: add (%%rdi),%%eax;" STEP "ret"),
             STRETCHES({4, 1000, 999, 1}, {1, 1, 0, 0}));
    add_side(&scene, NEW,
             ASSEMBLE("1: mov 8(%%rsp),%%ecx; mov %%eax,%%edx; add (%%rdi),%%edx;"
                      "mov %%edx,%%r8d; mov %%r8d,%%eax;" STEP "ret"),
             STRETCHES({8, 1000, 999, 1}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    const struct cause *spills = find(&scene, KIND_SPILLS), *rest = find(&scene, KIND_CHANGED);
    assert_true(spills && spills->instructions == 1000);
    assert_true(rest && rest->instructions == 3000);
    tear_down(&scene);
}

TEST(a_few_more_trips_in_a_slow_corner_are_not_more_work)
{
    struct scene scene = {0};
    for (int side = OLD; side < SIDES; side++) {
        double trips = side == OLD ? 4 : 12;
        add_side(&scene, side,
                 ASSEMBLE("2: rep stosb; dec %%edx; jne 2b; 1: add (%%rdi),%%eax;" STEP "ret"),
                 STRETCHES({3, trips, trips - 1, 0.1}, {4, 1e5, 1e5 - 1, 0.9}, {1, 1, 0, 0}));
    }
    analyse(&scene, 300, 300);
    assert_int_equal(scene.analysis.cause_count, 0);
    tear_down(&scene);
}

TEST(a_test_that_was_peeled_off_a_loop_is_no_check)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             ASSEMBLE("2: mov %%rsi,%%rdi; 1: cmp %%r9,%%rdi; je 3f; cmpb $0,(%%rdi); je 3f;"
                      "inc %%rdi; jmp 1b; 3:" NEXT_ROW),
             STRETCHES({1, 1000, 0, 0.1}, {2, 2000, 0, 0.2}, {2, 2000, 1000, 0.3},
                       {2, 1000, 1000, 0.2}, {3, 1000, 999, 0.2}, {1, 1, 0, 0}));
    add_side(&scene, NEW,
             ASSEMBLE("2: mov %%rsi,%%rdi; cmp %%r9,%%rdi; je 3f; 1: cmpb $0,(%%rdi); je 3f;"
                      "inc %%rdi; cmp %%r9,%%rdi; jne 1b; 3:" NEXT_ROW),
             STRETCHES({3, 1000, 0, 0.2}, {2, 2000, 1000, 0.3}, {3, 1000, 1000, 0.3},
                       {3, 1000, 999, 0.2}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_CHECKS));
    tear_down(&scene);
}

TEST(stack_accesses_that_crossed_a_loops_border_are_no_spills)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             ASSEMBLE("2: mov %%rdx,8(%%rsp); 1: add (%%rdi),%%eax;" STEP
                      "mov 8(%%rsp),%%rdx;" NEXT_ROW),
             STRETCHES({1, 1000, 0, 0.1}, {4, 2000, 1000, 0.6}, {4, 1000, 999, 0.3}, {1, 1, 0, 0}));
    add_side(&scene, NEW,
             ASSEMBLE("2: inc %%r9; 1: mov 8(%%rsp),%%rdx; add (%%rdi),%%eax;" STEP NEXT_ROW),
             STRETCHES({1, 1000, 0, 0.1}, {5, 2000, 1000, 0.7}, {3, 1000, 999, 0.2}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_SPILLS));
    tear_down(&scene);
}

TEST(padding_that_runs_is_in_the_counts_of_a_change)
{
    struct scene scene = {0};
    add_side(&scene, OLD, ASSEMBLE("1: add (%%rdi),%%eax;" STEP "ret"),
             STRETCHES({4, 1000, 999, 1}, {1, 1, 0, 0}));
    add_side(&scene, NEW, ASSEMBLE("1: nop; mov (%%rdi),%%edx; add %%edx,%%eax;" STEP "ret"),
             STRETCHES({6, 1000, 999, 1}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    const struct cause *changed = find(&scene, KIND_CHANGED);
    assert_true(changed && changed->instructions == 2000);
    assert_string_equal(buffer_text(&changed->claim.text),
                        "new has 6,001 instructions an op here, and old 4,001. From old to new: "
                        "mov 0 -> 1,000; nop 0 -> 1,000.");
    tear_down(&scene);
}

TEST(memset_does_not_replace_a_loop_that_calls)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             calling("release", ASSEMBLE("1: mov (%%rbx),%%rdi; mov 8(%%rbx),%%rbx; call *%%r12;"
                                         "test %%rbx,%%rbx; jne 1b; ret")),
             STRETCHES({5, 1000, 999, 1}, {1, 1, 0, 0}));
    add_side(&scene, NEW, calling("memset", ASSEMBLE("call *%%r12; ret")), STRETCHES({2, 1, 0, 1}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_LIBRARY_CALL));
    tear_down(&scene);
}

TEST(layout_gives_the_address_where_the_loop_begins_and_not_its_entry)
{
    struct scene scene = {0};
    const struct stretch *stretches =
        STRETCHES({2, 1, 1, 0}, {1, 999, 0, 0.3}, {3, 1000, 999, 0.7}, {1, 1, 0, 0});
    add_side(&scene, OLD, ASSEMBLE("nop; jmp 2f; 1: add (%%rdi),%%eax; 2:" STEP "ret"), stretches);
    add_side(&scene, NEW, ASSEMBLE("nopl (%%rax); jmp 2f; 1: add (%%rdi),%%eax; 2:" STEP "ret"),
             stretches);
    analyse(&scene, 300, 450);
    const struct cause *layout = find(&scene, KIND_LAYOUT);
    assert_true(layout &&
                strstr(buffer_text(&layout->claim.text), "(0x1005), and in old 3 (0x1003)"));
    tear_down(&scene);
}

TEST(a_pair_of_scalars_in_one_register_is_no_vector)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             ASSEMBLE("1: mov (%%rdi),%%eax; mov 4(%%rdi),%%edx; mov %%edx,(%%rdi);"
                      "mov %%eax,4(%%rdi);" STEP "ret"),
             STRETCHES({7, 1000, 999, 1}, {1, 1, 0, 0}));
    add_side(&scene, NEW,
             ASSEMBLE("1: movq (%%rdi),%%xmm0; pshufd $1,%%xmm0,%%xmm0; movq %%xmm0,(%%rdi);" STEP
                      "ret"),
             STRETCHES({6, 1000, 999, 1}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_VECTORIZED));
    tear_down(&scene);
}

#define BODY "imul $77,(%%rdi),%%eax; shr $9,%%eax; xor %%eax,%%edx; mov %%edx,(%%r8); not %%edx;"

TEST(twice_the_trips_of_half_the_length_are_not_more_work)
{
    struct scene scene = {0};
    add_side(&scene, OLD, ASSEMBLE("1:" BODY STEP "1:" BODY STEP "ret"),
             STRETCHES({8, 2000, 1999, 0.7}, {8, 700, 699, 0.3}, {1, 1, 0, 0}));
    add_side(&scene, NEW, ASSEMBLE("1:" BODY BODY STEP "ret"),
             STRETCHES({13, 1000, 999, 1}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_MORE_WORK));
    assert_non_null(find(&scene, KIND_UNROLLED));
    tear_down(&scene);
}

TEST(what_inlining_moves_out_of_a_loop_is_no_second_finding)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             calling("same", ASSEMBLE("2: inc %%r9; 1:" SHUFFLE "call *%%r12;" STEP NEXT_ROW)),
             STRETCHES({1, 1000, 0, 0.1}, {7, 2000, 1000, 0.7}, {3, 1000, 999, 0.2}, {1, 1, 0, 0}));
    struct routine *host = ASSEMBLE("2: inc %%r9;" SHUFFLE "1: cmp (%%rdi),%%eax;" STEP NEXT_ROW);
    add_side(&scene, NEW, on_line(4, 5, "f", 9, on_line(4, 5, "same", 2, host)),
             STRETCHES({4, 1000, 0, 0.2}, {4, 2000, 1000, 0.6}, {3, 1000, 999, 0.2}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    assert_int_equal(scene.analysis.cause_count, 1);
    assert_true(find(&scene, KIND_INLINED) && scene.analysis.causes->instructions == -3000);
    tear_down(&scene);
}

TEST(instructions_that_only_left_an_inlined_loop_are_not_two_changes)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             on_line(1, 6, "inner", 1,
                     ASSEMBLE("2: inc %%r9; 1: mov %%eax,%%ecx; add (%%rdi),%%eax;" STEP NEXT_ROW)),
             STRETCHES({1, 1000, 0, 0.1}, {5, 3000, 2000, 0.7}, {3, 1000, 999, 0.2}, {1, 1, 0, 0}));
    add_side(&scene, NEW,
             on_line(4, 8, "inner", 1,
                     ASSEMBLE("2: inc %%r9;" SHUFFLE "1: add (%%rdi),%%eax;" STEP NEXT_ROW)),
             STRETCHES({4, 1000, 0, 0.2}, {4, 3000, 2000, 0.6}, {3, 1000, 999, 0.2}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    assert_int_equal(scene.analysis.cause_count, 0);
    tear_down(&scene);
}

TEST(a_strlen_that_left_a_loop_is_not_inlined)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             calling("strlen",
                     ASSEMBLE("1: call 2f; mov (%%rdi),%%ecx; mov %%ecx,(%%rdx);" STEP "2: ret")),
             STRETCHES({6, 1000, 999, 1}, {1, 1, 0, 0}));
    add_side(&scene, NEW, ASSEMBLE("1: mov (%%rdi),%%ecx; mov %%ecx,(%%rdx);" STEP "ret"),
             STRETCHES({5, 1000, 999, 1}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_INLINED));
    tear_down(&scene);
}

TEST(saving_variadic_arguments_is_not_unoptimized)
{
    struct scene scene = {0};
    add_side(&scene, OLD, ASSEMBLE("mov %%rsi,%%rax; add %%rdx,%%rax; ret"),
             STRETCHES({3, 1, 0, 1}));
    add_side(&scene, NEW,
             ASSEMBLE("mov %%rsi,8(%%rsp); mov %%rdx,16(%%rsp); mov %%rcx,24(%%rsp);"
                      "mov %%r8,32(%%rsp); mov %%r9,40(%%rsp); lea 8(%%rsp),%%rax; ret"),
             STRETCHES({7, 1, 0, 1}));
    analyse(&scene, 3, 3);
    assert_null(find(&scene, KIND_UNOPTIMIZED));
    tear_down(&scene);
}

TEST(vector_moves_in_place_of_memset_are_no_vectorizing)
{
    struct scene scene = {0};
    struct routine *caller =
        calling("memset", ASSEMBLE("mov $64,%%edx; xor %%esi,%%esi; call 1f; 1: ret"));
    struct routine *library = ASSEMBLE("movups %%xmm0,(%%rdi); movups %%xmm0,16(%%rdi);"
                                       "movups %%xmm0,32(%%rdi); movups %%xmm0,48(%%rdi); ret");
    free(library->name);
    library->name = xstrdup("memset");
    *ARRAY_PUSH(library->calls, library->call_count) = (struct call){&caller->code[2], 1, 0};
    for (size_t i = 0; i < library->count; i++)
        library->code[i].count = 1;
    *ARRAY_PUSH(scene.analysis.sides[OLD].routines, scene.analysis.sides[OLD].count) = library;
    add_side(&scene, OLD, caller, STRETCHES({4, 1, 0, 1}));
    add_side(&scene, NEW,
             ASSEMBLE("movups %%xmm0,(%%rdi); movups %%xmm0,16(%%rdi);"
                      "movups %%xmm0,32(%%rdi); movups %%xmm0,48(%%rdi); ret"),
             STRETCHES({5, 1, 0, 1}));
    analyse(&scene, 3, 3);
    assert_null(find(&scene, KIND_VECTORIZED));
    tear_down(&scene);
}

TEST(time_just_outside_a_loop_that_lost_a_branch_is_that_branchs)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             ASSEMBLE("2: mov %%r8,%%rdi; 1: cmp (%%rdi),%%ecx; jb 3f; mov %%edx,%%eax; 3:" STEP
                      "imul %%eax,%%eax; dec %%r9; jne 2b; ret"),
             STRETCHES({1, 100, 0, 0}, {2, 8000, 4000, 0.2}, {1, 4000, 0, 0}, {3, 8000, 7900, 0.1},
                       {3, 100, 99, 0.7}, {1, 1, 0, 0}));
    add_side(&scene, NEW,
             ASSEMBLE("2: mov %%r8,%%rdi; nop; 1: cmp (%%rdi),%%ecx; cmovae %%edx,%%eax;" STEP
                      "imul %%eax,%%eax; mov %%eax,%%edx; dec %%r9; jne 2b; ret"),
             STRETCHES({2, 100, 0, 0}, {5, 8000, 7900, 1}, {4, 100, 99, 0}, {1, 1, 0, 0}));
    analyse(&scene, 20000, 6000);
    assert_non_null(find(&scene, KIND_BRANCHLESS));
    assert_null(find(&scene, KIND_CHANGED));
    tear_down(&scene);
}

TEST(a_loop_whose_trips_went_to_two_copies_is_not_more_work)
{
    struct scene scene = {0};
    struct routine *whole = ASSEMBLE("1: add (%%rdi),%%eax;" STEP "ret");
    struct routine *copies =
        ASSEMBLE("1: add (%%rdi),%%eax;" STEP "1: add (%%rdi),%%eax;" STEP "ret");
    on_line(0, 4, "sum<int>", 7, whole);
    on_line(0, 4, "sum<int>", 7, copies);
    on_line(4, 8, "sum<unsigned>", 7, copies);
    add_side(&scene, OLD, whole, STRETCHES({4, 2000, 1999, 1}, {1, 1, 0, 0}));
    add_side(&scene, NEW, copies,
             STRETCHES({4, 1200, 1199, 0.6}, {4, 800, 799, 0.4}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_MORE_WORK));
    tear_down(&scene);
}

TEST(a_select_does_not_replace_a_branch_that_both_sides_have)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             ASSEMBLE("1: cmp (%%rdi),%%ecx; jb 2f; add %%edx,%%r8d; 2: cmp %%r9d,%%r8d; je 3f;"
                      "mov %%edx,%%eax; 3:" STEP "ret"),
             STRETCHES({2, 1000, 500, 0.5}, {1, 500, 0, 0}, {2, 1000, 0, 0}, {4, 1000, 999, 0.5},
                       {1, 1, 0, 0}));
    add_side(&scene, NEW,
             ASSEMBLE("1: cmp (%%rdi),%%ecx; jb 2f; add %%edx,%%r8d; 2: cmp %%r9d,%%r8d;"
                      "cmovne %%edx,%%eax;" STEP "ret"),
             STRETCHES({2, 1000, 500, 0.5}, {1, 500, 0, 0}, {5, 1000, 999, 0.5}, {1, 1, 0, 0}));
    analyse(&scene, 300, 300);
    const struct cause *branchless = find(&scene, KIND_BRANCHLESS);
    assert_true(branchless && strstr(branchless->claim.text.data, "je that is taken 0%"));
    tear_down(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_spill_does_not_explain_why_its_side_does_less),
        cmocka_unit_test(a_spill_in_shorter_but_slower_code_explains_the_time),
        cmocka_unit_test(a_stack_access_accounts_for_one_instruction_at_most),
        cmocka_unit_test(a_few_more_trips_in_a_slow_corner_are_not_more_work),
        cmocka_unit_test(a_test_that_was_peeled_off_a_loop_is_no_check),
        cmocka_unit_test(stack_accesses_that_crossed_a_loops_border_are_no_spills),
        cmocka_unit_test(padding_that_runs_is_in_the_counts_of_a_change),
        cmocka_unit_test(memset_does_not_replace_a_loop_that_calls),
        cmocka_unit_test(layout_gives_the_address_where_the_loop_begins_and_not_its_entry),
        cmocka_unit_test(a_pair_of_scalars_in_one_register_is_no_vector),
        cmocka_unit_test(twice_the_trips_of_half_the_length_are_not_more_work),
        cmocka_unit_test(what_inlining_moves_out_of_a_loop_is_no_second_finding),
        cmocka_unit_test(instructions_that_only_left_an_inlined_loop_are_not_two_changes),
        cmocka_unit_test(a_strlen_that_left_a_loop_is_not_inlined),
        cmocka_unit_test(saving_variadic_arguments_is_not_unoptimized),
        cmocka_unit_test(vector_moves_in_place_of_memset_are_no_vectorizing),
        cmocka_unit_test(time_just_outside_a_loop_that_lost_a_branch_is_that_branchs),
        cmocka_unit_test(a_loop_whose_trips_went_to_two_copies_is_not_more_work),
        cmocka_unit_test(a_select_does_not_replace_a_branch_that_both_sides_have),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
