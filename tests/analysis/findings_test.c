/* Findings that rest on a time, on sides that are made by hand and so need no clock. */
#include "tests/analysis/scene.h"

enum { TRIPS = 1000, LOOP_LENGTH = 4 };

/* A side that spends all its time in one summing loop, `shift` bytes from its usual place. */
static void add_summing_side(struct scene *scene, int index, uint64_t shift)
{
    struct routine *routine = ASSEMBLE("1: add (%%rdi),%%eax;" STEP "ret");
    for (size_t i = 0; i < routine->count; i++) {
        struct instruction *at = &routine->code[i];
        at->address += shift;
        at->target += at->target ? shift : 0;
    }
    add_side(scene, index, routine, STRETCHES({LOOP_LENGTH, TRIPS, TRIPS - 1, 1}, {1, 1, 0, 0}));
}

static void set_up(struct scene *scene, uint64_t shift, double new_ns, bool significant)
{
    *scene = (struct scene){.inquiry.measured = &scene->measured};
    add_summing_side(scene, OLD, 0);
    add_summing_side(scene, NEW, shift);
    add_unit(scene, "ns/op", 300, new_ns, significant);
}

enum { NOTHING = -1 };

/* Expects one finding of this kind on the new side, or none. */
static void expect(struct scene *scene, int kind)
{
    struct inquiry *inquiry = &scene->inquiry;
    inquiry_run(inquiry);
    assert_int_equal(inquiry->draft_count, kind != NOTHING);
    if (kind != NOTHING) {
        assert_int_equal(inquiry->drafts->kind, kind);
        assert_int_equal(inquiry->drafts->side, NEW);
    }
    tear_down(scene);
}

TEST(the_same_loop_moved_by_16_bytes_and_slower_is_layout)
{
    struct scene scene;
    set_up(&scene, 16, 450, true);
    expect(&scene, KIND_LAYOUT);
}

TEST(a_moved_loop_whose_time_did_not_change_is_no_finding)
{
    struct scene scene;
    set_up(&scene, 16, 450, false);
    expect(&scene, NOTHING);
}

TEST(a_slower_loop_with_the_same_alignment_is_left_unexplained)
{
    struct scene scene;
    set_up(&scene, 4096, 450, true);
    expect(&scene, NOTHING);
}

TEST(counted_misses_come_before_alignment)
{
    struct scene scene;
    set_up(&scene, 16, 900, true);
    add_unit(&scene, "cache-misses/op", 0.1, 20, true);
    expect(&scene, KIND_CACHE_MISSES);
}

TEST(misses_too_few_for_the_time_are_not_its_cause)
{
    struct scene scene;
    set_up(&scene, 0, 900, true);
    add_unit(&scene, "branch-misses/op", 1, 3, true);
    expect(&scene, NOTHING);
}

TEST(a_counter_overrules_the_model)
{
    for (int is_counted = 0; is_counted <= 1; is_counted++) {
        struct scene scene;
        set_up(&scene, 0, 900, true);
        scene.inquiry.sides[NEW].routines[0]->code[3].misses[MISS_BRANCH] = 500;
        if (is_counted)
            add_unit(&scene, "branch-misses/op", 1, 1, false);
        expect(&scene, is_counted ? NOTHING : KIND_BRANCH_MISSES);
    }
}

TEST(page_faults_are_named_and_not_the_kernel_that_serves_them)
{
    struct scene scene;
    set_up(&scene, 0, 3000, true);
    add_unit(&scene, "page-faults/op", 0, 4, true);
    scene.inquiry.sides[NEW].kernel_share = 0.9;
    expect(&scene, KIND_PAGE_FAULTS);
}

TEST(a_counter_shows_more_work_where_callgrind_cannot)
{
    struct scene scene;
    set_up(&scene, 16, 600, true);
    scene.inquiry.sides[OLD].counted = scene.inquiry.sides[NEW].counted = false;
    add_unit(&scene, "instructions/op", 4000, 8000, true);
    expect(&scene, KIND_MORE_WORK);
}

TEST(numbers_are_grouped_in_thousands)
{
    assert_string_equal(grouped(60410).text, "60,410");
    assert_string_equal(grouped(999.6).text, "1,000");
    assert_string_equal(grouped(0.25).text, "0.25");
    assert_string_equal(grouped_change(-4796).text, "-4,796");
    assert_string_equal(counted(1, "branch").text, "1 branch");
    assert_string_equal(counted(2, "branch").text, "2 branches");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_same_loop_moved_by_16_bytes_and_slower_is_layout),
        cmocka_unit_test(a_moved_loop_whose_time_did_not_change_is_no_finding),
        cmocka_unit_test(a_slower_loop_with_the_same_alignment_is_left_unexplained),
        cmocka_unit_test(counted_misses_come_before_alignment),
        cmocka_unit_test(misses_too_few_for_the_time_are_not_its_cause),
        cmocka_unit_test(a_counter_overrules_the_model),
        cmocka_unit_test(page_faults_are_named_and_not_the_kernel_that_serves_them),
        cmocka_unit_test(a_counter_shows_more_work_where_callgrind_cannot),
        cmocka_unit_test(numbers_are_grouped_in_thousands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
