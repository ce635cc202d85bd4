/* The ledger loses and doubles nothing, whatever the code, the counts and the calls are. */
#include "base/random.h"
#include "tests/analysis/scene.h"

#include <math.h>

enum { TRIALS = 300, MAX_FUNCTIONS = 8, MAX_PIECES = 6 };

static struct routine *random_routine(const char *name, uint64_t *random)
{
    static const struct {
        size_t size;
        uint8_t bytes[12];
    } pieces[] = {
        {8, {0x03, 0x07, 0x48, 0xff, 0xc7, 0x75, 0xf9, 0x90}}, /* a summing loop, and padding */
        {6, {0xf7, 0xf1, 0xff, 0xd0, 0x75, 0xfa}},             /* a loop that divides and calls */
        {10, {0x66, 0x0f, 0xfe, 0x07, 0x75, 0xfa, 0xff, 0xca, 0x75, 0xf6}}, /* vectors, nested */
        {8, {0xf0, 0xff, 0x07, 0x89, 0x44, 0x24, 0x08, 0x50}}, /* a lock, a spill and a push */
        {6, {0x39, 0xf7, 0x72, 0x02, 0xff, 0xd1}},             /* a branch around a call */
    };
    struct buffer code = {0};
    for (uint64_t left = random_next(random) % MAX_PIECES + 1; left > 0; left--) {
        size_t pick = random_next(random) % COUNT_OF(pieces);
        buffer_append(&code, pieces[pick].bytes, pieces[pick].size);
    }
    buffer_puts(&code, "\xff\xd2\xc3"); /* call, return */
    struct routine *routine = routine_from_bytes(name, (uint8_t *)code.data, code.size, 0x1000);
    buffer_free(&code);
    return routine;
}

/* Any function may call any other, so libraries call back and recurse. */
static void add_random_calls(struct side *side, uint64_t *random)
{
    for (size_t i = 0; i < side->count; i++)
        for (size_t j = 0; j < side->routines[i]->count; j++) {
            struct instruction *at = &side->routines[i]->code[j];
            struct routine *callee = side->routines[random_next(random) % side->count];
            if (has_trait(at, IS_CALL) && callee != at->routine)
                *ARRAY_PUSH(callee->calls, callee->call_count) = (struct call){at, at->count, 0};
        }
}

/* Returns the executions, summed apart from the product's code. */
static double fill_side(struct side *side, uint64_t *random)
{
    static const char *const names[MAX_FUNCTIONS] = {"f",      "g",      "h",      "k",
                                                     "memcpy", "strlen", "malloc", "__cxa_throw"};
    double total = side->unread.of[COST_INSTRUCTIONS] = (double)(random_next(random) % 100);
    for (size_t i = 0; i < MAX_FUNCTIONS; i++) {
        if (i > 0 && random_next(random) % 4 == 0)
            continue;
        struct routine *routine = random_routine(names[i], random);
        for (struct instruction *at = routine->code; at < routine->code + routine->count; at++) {
            total += at->count = (double)(random_next(random) % 1000);
            at->taken = has_trait(at, IS_BRANCH) ? floor(at->count * random_fraction(random)) : 0;
        }
        *ARRAY_PUSH(side->routines, side->count) = routine;
    }
    add_random_calls(side, random);
    side->counted = true;
    side->instructions = total;
    side_finish(side);
    return total;
}

static void assert_near(double a, double b)
{
    if (!(fabs(a - b) <= 1e-6))
        fail_msg("%.9f is not %.9f", a, b);
}

static size_t times_listed(const struct pairing *ledger, int side, const struct instruction *at)
{
    size_t times = 0;
    for (size_t i = 0; i < ledger->count; i++)
        for (size_t j = 0; j < ledger->matches[i]->parts[side].count; j++)
            times += ledger->matches[i]->parts[side].code[j] == at;
    return times;
}

TEST(the_cells_sum_to_what_ran_and_no_instruction_stands_twice)
{
    for (uint64_t trial = 0, random = 1; trial < TRIALS; trial++) {
        struct scene scene = {0};
        struct analysis *analysis = &scene.analysis;
        double totals[SIDES];
        for (int side = OLD; side < SIDES; side++)
            totals[side] = fill_side(&analysis->sides[side], &random);
        analyse(&scene, 300, 300);
        for (int side = OLD; side < SIDES; side++) {
            assert_near(total_cost(analysis, side, ALL_CLASSES, COST_INSTRUCTIONS), totals[side]);
            for (size_t i = 0; i < analysis->sides[side].count; i++) {
                const struct routine *routine = analysis->sides[side].routines[i];
                for (size_t j = 0; j < routine->count; j++)
                    assert_int_equal(times_listed(&analysis->ledger, side, &routine->code[j]),
                                     !routine->in_library);
            }
        }
        tear_down(&scene);
    }
}

TEST(the_places_sum_to_what_ran_and_their_classes_to_the_places)
{
    for (uint64_t trial = 0, random = 2; trial < TRIALS; trial++) {
        struct scene scene = {0};
        struct report report = {0};
        double totals[SIDES];
        for (int side = OLD; side < SIDES; side++)
            totals[side] = fill_side(&scene.analysis.sides[side], &random);
        analyse(&scene, 300, 300);
        places_make(ARRAY_PUSH(report.benchmarks, report.count), &scene.analysis);
        const struct place_table *places = &report.benchmarks->places;
        for (int side = OLD; side < SIDES; side++) {
            double sum = 0;
            for (size_t i = 0; i < places->count; i++) {
                const struct place_figures *figures = &places->rows[i].sides[side];
                double classes = 0;
                for (int class = 0; class < CLASS_COUNT; class ++)
                    classes += figures->classes[class];
                assert_true(classes == figures->instructions);
                sum += figures->instructions;
            }
            assert_true(sum == totals[side]);
        }
        report_free(&report);
        tear_down(&scene);
    }
}

TEST(no_time_is_given_to_two_findings)
{
    for (uint64_t trial = 0, random = 3; trial < TRIALS; trial++) {
        struct scene scene = {0};
        for (int side = OLD; side < SIDES; side++)
            fill_side(&scene.analysis.sides[side], &random);
        analyse(&scene, 300, 300);
        for (int side = OLD; side < SIDES; side++) {
            double given = 0;
            for (size_t i = 0; i < scene.analysis.cause_count; i++)
                given += scene.analysis.causes[i].time_shares[side];
            assert_true(given <= 1 + 1e-9);
        }
        tear_down(&scene);
    }
}

/* Stacks give all of a library's count to one of its callers. In doubles it may not come out even.
 */
TEST(rounding_leaves_no_cost_for_a_caller_that_has_no_stack)
{
    static const double counts[][3] = {{0.3, 0.1, 0.2}, {0.4, 0.1, 0.3}};
    const double scale = 0x1p30;
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct scene scene = {0};
        struct side *side = &scene.analysis.sides[NEW];
        struct routine *library = routine_from_bytes("memset", (uint8_t[]){0xc3}, 1, 0x2000);
        struct routine *callers[2];
        for (size_t j = 0; j < COUNT_OF(callers); j++) {
            callers[j] = calling("memset", ASSEMBLE("call *%%r12; ret"));
            routine_rename(callers[j], j ? "g" : "h");
            *ARRAY_PUSH(library->calls, library->call_count) =
                (struct call){callers[j]->code, 1, 0};
            struct code_stack *stack = ARRAY_PUSH(side->stacks, side->stack_count);
            *ARRAY_PUSH(stack->frames, stack->depth) = library->code;
            *ARRAY_PUSH(stack->frames, stack->depth) = callers[0]->code;
            stack->count = counts[i][1 + j] * scale;
            add_side(&scene, NEW, callers[j], STRETCHES({2, scale, 0, 0}));
        }
        add_side(&scene, NEW, library, STRETCHES({1, counts[i][0] * scale, 0, 0}));
        add_side(&scene, OLD, ASSEMBLE("ret"), STRETCHES({1, 1, 0, 0}));
        analyse(&scene, 300, 300);
        assert_true(cost_at(callers[1]->code, CLASS_BIT(CLASS_LIBRARY), COST_INSTRUCTIONS) == 0);
        tear_down(&scene);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cells_sum_to_what_ran_and_no_instruction_stands_twice),
        cmocka_unit_test(the_places_sum_to_what_ran_and_their_classes_to_the_places),
        cmocka_unit_test(no_time_is_given_to_two_findings),
        cmocka_unit_test(rounding_leaves_no_cost_for_a_caller_that_has_no_stack),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
