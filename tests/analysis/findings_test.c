/* Findings that rest on a time, on sides that are made by hand and so need no clock. */
#include "analysis/explain/stalls.h"
#include "analysis/explain/topdown.h"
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
    *scene = (struct scene){.analysis.measured = &scene->measured};
    add_summing_side(scene, OLD, 0);
    add_summing_side(scene, NEW, shift);
    add_unit(scene, "ns/op", 300, new_ns, significant);
}

static double *modelled(struct scene *scene, int side, size_t index)
{
    struct instruction *at = &scene->analysis.sides[side].routines[0]->code[index];
    if (!at->costs)
        at->costs = xcalloc(1, sizeof *at->costs);
    return at->costs->of;
}

/* Old takes 300 cycles of 1 ns in the model, and new `extra` more, which one stall accounts for. */
static void model(struct scene *scene, enum stall stall, double extra)
{
    for (int side = OLD; side < SIDES; side++) {
        scene->analysis.sides[side].modelled_ns = 300 + side * extra;
        modelled(scene, side, 0)[COST_CYCLES] = 300 + side * extra;
    }
    modelled(scene, NEW, 0)[COST_SAVED + stall] = extra;
    if (stall >= STALL_L2 && stall <= STALL_TLB)
        modelled(scene, NEW, 0)[COST_SAVED + STALL_CACHES] = extra;
}

enum { NOTHING = -1 };

/* Expects one finding of this kind on the new side, or none. */
static void expect(struct scene *scene, int kind)
{
    struct analysis *analysis = &scene->analysis;
    analysis_run(analysis);
    assert_int_equal(analysis->cause_count, kind != NOTHING);
    if (kind != NOTHING) {
        assert_int_equal(analysis->causes->kind, kind);
        assert_int_equal(analysis->causes->side, NEW);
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
        model(&scene, STALL_BRANCHES, 600);
        if (is_counted)
            add_unit(&scene, "branch-misses/op", 1, 1, false);
        expect(&scene, is_counted ? NOTHING : KIND_BRANCH_MISSES);
    }
}

TEST(top_down_confirms_a_modelled_stall_only_if_its_share_took_the_time)
{
    for (int backend = 0; backend <= 1; backend++) {
        struct scene scene;
        set_up(&scene, 0, 900, true);
        model(&scene, STALL_L2, 600);
        add_unit(&scene, "backend-bound-percent", 10, backend ? 70 : 5, true);
        add_unit(&scene, "frontend-bound-percent", 10, backend ? 5 : 70, true);
        expect(&scene, backend ? KIND_CACHE_MISSES : NOTHING);
    }
}

TEST(the_confirmation_quotes_both_sides_shares)
{
    struct scene scene = {0};
    struct buffer text = {0};
    scene.analysis.measured = &scene.measured;
    topdown_confirm(&scene.analysis, NEW, STALL_BRANCHES, &text);
    assert_int_equal(text.size, 0);
    add_unit(&scene, "bad-speculation-percent", 1, 40, true);
    add_unit(&scene, "frontend-bound-percent", 2, 20, true);
    topdown_confirm(&scene.analysis, NEW, STALL_BRANCHES, &text);
    assert_contains(buffer_text(&text), "take 60% of the slots in new and 3% in old.");
    buffer_free(&text);
    comparison_free(&scene.measured);
}

TEST(a_counter_of_the_last_level_cannot_overrule_a_miss_above_it)
{
    for (enum cache_level level = LEVEL_L2; level <= LEVEL_L3; level++) {
        struct scene scene;
        set_up(&scene, 0, 900, true);
        model(&scene, STALL_L3, 600);
        scene.analysis.counted_level = level;
        add_unit(&scene, "cache-misses/op", 1, 1, false);
        expect(&scene, level == LEVEL_L2 ? NOTHING : KIND_CACHE_MISSES);
    }
}

TEST(a_model_that_misses_the_measured_gap_says_nothing)
{
    struct scene scene;
    set_up(&scene, 0, 3000, true);
    model(&scene, STALL_BRANCHES, 30);
    expect(&scene, NOTHING);
}

TEST(a_particular_stall_comes_before_the_chain_that_it_lies_on)
{
    struct scene scene;
    set_up(&scene, 0, 900, true);
    model(&scene, STALL_CHAINS, 600);
    modelled(&scene, NEW, 0)[COST_SAVED + STALL_FORWARDING] = 400;
    expect(&scene, KIND_STORE_FORWARDING);
}

TEST(a_stall_is_no_finding_if_the_time_did_not_change)
{
    struct scene scene;
    set_up(&scene, 0, 300, false);
    model(&scene, STALL_BRANCHES, 200);
    expect(&scene, NOTHING);
}

TEST(page_faults_are_named_and_not_the_kernel_that_serves_them)
{
    struct scene scene;
    set_up(&scene, 0, 3000, true);
    add_unit(&scene, "page-faults/op", 0, 4, true);
    modelled(&scene, NEW, 0)[COST_KERNEL_TIME] = 0.9;
    expect(&scene, KIND_PAGE_FAULTS);
}

TEST(a_counter_shows_more_work_where_there_are_no_counts)
{
    struct scene scene;
    set_up(&scene, 16, 600, true);
    scene.analysis.sides[OLD].counted = scene.analysis.sides[NEW].counted = false;
    add_unit(&scene, "instructions/op", 4000, 8000, true);
    expect(&scene, KIND_MORE_WORK);
}

TEST(threads_that_spin_for_longer_do_no_more_work)
{
    for (int varies = 0; varies <= 1; varies++) {
        struct scene scene = {.analysis.measured = &scene.measured};
        add_summing_side(&scene, OLD, 0);
        add_side(&scene, NEW, ASSEMBLE("1: add (%%rdi),%%eax;" STEP "ret"),
                 STRETCHES({LOOP_LENGTH, 3 * TRIPS, 3 * TRIPS - 1, 1}, {1, 1, 0, 0}));
        add_unit(&scene, "instructions/op", 4000, 12000, !varies);
        expect(&scene, varies ? NOTHING : KIND_MORE_WORK);
    }
}

/* New takes 1,000 ns to old's 300, and `found` has the first place, and nearly all of the gap. */
static void set_up_ranking(struct scene *scene)
{
    set_up(scene, 0, 1000, true);
    analysis_run(&scene->analysis);
    struct claim claim = {.place.function = "found"};
    struct cause *cause = cause_add(&scene->analysis, KIND_MORE_WORK, NEW, NULL, claim);
    cause->has_time = true;
    cause->size = cause->time_shares[NEW] = 0.7;
}

TEST(a_stall_is_shown_where_it_is_large_though_it_only_follows_there)
{
    struct scene scene;
    set_up_ranking(&scene);
    struct analysis *analysis = &scene.analysis;
    struct claim walk = {.place.function = "walk"}, other = {.place.function = "other"};
    cause_add(analysis, KIND_CACHE_MISSES, NEW, NULL, walk)->size = 0.5;
    struct cause *small = cause_add(analysis, KIND_CACHE_MISSES, NEW, NULL, other);
    small->has_time = true;
    small->size = small->time_shares[NEW] = 0.005;
    rank_causes(analysis);
    assert_int_equal(analysis->cause_count, 2);
    assert_string_equal(analysis->causes[1].claim.place.function, "walk");
    assert_false(analysis->causes[1].has_time);
    tear_down(&scene);
}

TEST(samples_that_leave_code_which_hardly_changed_are_no_finding)
{
    struct scene scene;
    set_up_ranking(&scene);
    struct claim claim = {.place.function = "caller"};
    struct cause *cause = cause_add(&scene.analysis, KIND_CHANGED, OLD, NULL, claim);
    cause->has_time = true;
    cause->time_shares[OLD] = 0.9;
    rank_causes(&scene.analysis);
    assert_null(find(&scene, KIND_CHANGED));
    tear_down(&scene);
}

TEST(an_instruction_saves_no_more_than_its_loop)
{
    struct scene scene;
    set_up(&scene, 0, 300, false);
    modelled(&scene, NEW, 0)[COST_SAVED + STALL_CHAINS] = 150;
    modelled(&scene, NEW, 1)[COST_SAVED + STALL_CHAINS] = -140;
    analysis_run(&scene.analysis);
    const struct instruction *at = scene.analysis.sides[NEW].routines[0]->code;
    double cycles;
    assert_string_equal(worst_stall(&match_of(at)->parts[NEW], at, &cycles), "chain");
    assert_true(cycles == 10);
    tear_down(&scene);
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
        cmocka_unit_test(top_down_confirms_a_modelled_stall_only_if_its_share_took_the_time),
        cmocka_unit_test(the_confirmation_quotes_both_sides_shares),
        cmocka_unit_test(a_counter_of_the_last_level_cannot_overrule_a_miss_above_it),
        cmocka_unit_test(a_model_that_misses_the_measured_gap_says_nothing),
        cmocka_unit_test(a_particular_stall_comes_before_the_chain_that_it_lies_on),
        cmocka_unit_test(a_stall_is_no_finding_if_the_time_did_not_change),
        cmocka_unit_test(page_faults_are_named_and_not_the_kernel_that_serves_them),
        cmocka_unit_test(a_counter_shows_more_work_where_there_are_no_counts),
        cmocka_unit_test(threads_that_spin_for_longer_do_no_more_work),
        cmocka_unit_test(a_stall_is_shown_where_it_is_large_though_it_only_follows_there),
        cmocka_unit_test(samples_that_leave_code_which_hardly_changed_are_no_finding),
        cmocka_unit_test(an_instruction_saves_no_more_than_its_loop),
        cmocka_unit_test(numbers_are_grouped_in_thousands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
