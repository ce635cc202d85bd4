/* Code that only looks like a cause, on sides that have samples and no counts. */
#include "tests/analysis/scene.h"

#define LOOK_UP "xor (%%rdi),%%eax; shr $3,%%eax;"

TEST(without_counts_spills_on_a_cold_path_are_none)
{
    struct scene scene = {0};
    add_side(&scene, OLD, ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; not %%eax; 2:" STEP "ret"),
             STRETCHES({2, 0, 0, 0.5}, {1, 0, 0, 0}, {3, 0, 0, 0.5}, {1, 0, 0, 0}));
    add_side(&scene, NEW,
             ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; mov %%edx,8(%%rsp); not %%eax;"
                      "mov 8(%%rsp),%%edx; 2:" STEP "ret"),
             STRETCHES({2, 0, 0, 0.5}, {3, 0, 0, 0.01}, {3, 0, 0, 0.49}, {1, 0, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_SPILLS));
    tear_down(&scene);
}

TEST(without_counts_copies_on_two_paths_are_no_unrolling)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             ASSEMBLE("1: test %%eax,%%eax; js 2f; inc %%edx; 2: xor (%%rdi),%%eax;" STEP "ret"),
             STRETCHES({7, 0, 0, 1}, {1, 0, 0, 0}));
    add_side(&scene, NEW,
             ASSEMBLE("1: test %%eax,%%eax; js 2f; inc %%edx; xor (%%rdi),%%eax; jmp 3f;"
                      "2: xor (%%rdi),%%eax; 3:" STEP "ret"),
             STRETCHES({9, 0, 0, 1}, {1, 0, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_UNROLLED));
    tear_down(&scene);
}

TEST(without_counts_a_call_that_no_sample_shows_is_not_inlined)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             calling("memcpy", ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; call *%%r9; 2:" STEP "ret")),
             STRETCHES({2, 0, 0, 0.5}, {1, 0, 0, 0}, {3, 0, 0, 0.5}, {1, 0, 0, 0}));
    add_side(&scene, NEW, ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; mov %%al,(%%r8); 2:" STEP "ret"),
             STRETCHES({2, 0, 0, 0.5}, {1, 0, 0, 0}, {3, 0, 0, 0.5}, {1, 0, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_INLINED));
    tear_down(&scene);
}

TEST(without_counts_a_division_on_a_cold_path_is_none)
{
    struct scene scene = {0};
    add_side(&scene, OLD, ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; mul %%ecx; 2:" STEP "ret"),
             STRETCHES({2, 0, 0, 0.5}, {1, 0, 0, 0}, {3, 0, 0, 0.5}, {1, 0, 0, 0}));
    add_side(&scene, NEW, ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; div %%ecx; 2:" STEP "ret"),
             STRETCHES({2, 0, 0, 0.5}, {1, 0, 0, 0}, {3, 0, 0, 0.5}, {1, 0, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_DIVISION));
    tear_down(&scene);
}

TEST(without_counts_a_memset_that_no_sample_shows_replaces_no_loop)
{
    struct scene scene = {0};
    add_side(&scene, OLD,
             ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; 3: movb $0,(%%r8); inc %%r8; jne 3b; 2:" STEP
                      "ret"),
             STRETCHES({2, 0, 0, 0.5}, {3, 0, 0, 0.1}, {3, 0, 0, 0.4}, {1, 0, 0, 0}));
    add_side(&scene, NEW,
             calling("memset", ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; call *%%r9; 2:" STEP "ret")),
             STRETCHES({2, 0, 0, 0.5}, {1, 0, 0, 0}, {3, 0, 0, 0.5}, {1, 0, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_LIBRARY_CALL));
    tear_down(&scene);
}

TEST(without_counts_a_little_more_of_much_code_is_no_unrolled_loop)
{
    struct scene scene = {0};
    add_side(&scene, OLD, ASSEMBLE("2: .rept 12;" LOOK_UP ".endr; 1:" LOOK_UP STEP NEXT_ROW),
             STRETCHES({24, 0, 0, 0.6}, {5, 0, 0, 0.3}, {3, 0, 0, 0.1}, {1, 0, 0, 0}));
    add_side(&scene, NEW, ASSEMBLE("2: .rept 14;" LOOK_UP ".endr;" NEXT_ROW),
             STRETCHES({31, 0, 0, 1}, {1, 0, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_UNROLLED));
    tear_down(&scene);
}

TEST(without_counts_a_division_is_hot_if_the_next_block_has_its_samples)
{
    struct scene scene = {0};
    add_side(&scene, OLD, ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; mul %%ecx; 2:" STEP "ret"),
             STRETCHES({6, 0, 0, 1}, {1, 0, 0, 0}));
    add_side(&scene, NEW, ASSEMBLE("1: add (%%rdi),%%eax; jns 2f; div %%ecx; 2:" STEP "ret"),
             STRETCHES({2, 0, 0, 0.1}, {1, 0, 0, 0}, {1, 0, 0, 0.8}, {2, 0, 0, 0.1}, {1, 0, 0, 0}));
    analyse(&scene, 300, 900);
    assert_non_null(find(&scene, KIND_DIVISION));
    tear_down(&scene);
}

TEST(without_counts_a_loop_that_is_no_longer_has_no_copies)
{
    struct scene scene = {0};
    add_side(&scene, OLD, ASSEMBLE("1:" SHUFFLE LOOK_UP STEP "ret"),
             STRETCHES({8, 0, 0, 1}, {1, 0, 0, 0}));
    add_side(&scene, NEW, ASSEMBLE("1:" LOOK_UP LOOK_UP STEP "ret"),
             STRETCHES({7, 0, 0, 1}, {1, 0, 0, 0}));
    analyse(&scene, 300, 300);
    assert_null(find(&scene, KIND_UNROLLED));
    tear_down(&scene);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_counts_spills_on_a_cold_path_are_none),
        cmocka_unit_test(without_counts_copies_on_two_paths_are_no_unrolling),
        cmocka_unit_test(without_counts_a_call_that_no_sample_shows_is_not_inlined),
        cmocka_unit_test(without_counts_a_division_on_a_cold_path_is_none),
        cmocka_unit_test(without_counts_a_memset_that_no_sample_shows_replaces_no_loop),
        cmocka_unit_test(without_counts_a_little_more_of_much_code_is_no_unrolled_loop),
        cmocka_unit_test(without_counts_a_division_is_hot_if_the_next_block_has_its_samples),
        cmocka_unit_test(without_counts_a_loop_that_is_no_longer_has_no_copies),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
