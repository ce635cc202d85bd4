/* The page's drawings, against figures worked out by hand. */
#include "base/memory.h"
#include "benchfmt/utf8.h"
#include "report/html/changes.h"
#include "report/html/code.h"
#include "report/html/flame.h"
#include "report/html/markup.h"
#include "tests/unit.h"

#include <math.h>

static size_t occurrences(const struct buffer *text, const char *part)
{
    size_t count = 0;
    for (const char *at = buffer_text(text); (at = strstr(at, part)); at++)
        count++;
    return count;
}

TEST(markup_and_stray_bytes_become_text)
{
    struct buffer out = {0};
    html_escape(&out, "<a b=\"µ\">&\xff\x1b");
    assert_string_equal(out.data,
                        "&lt;a b=&quot;µ&quot;&gt;&amp;" UTF8_REPLACEMENT UTF8_REPLACEMENT);
    buffer_free(&out);
}

#define WORDS "a_long_name_a_long_name_a_long_name_a_long_name_a_long_name_a_long_name_a_long_name"

static void check_short_name(const char *name, const char *expected)
{
    struct buffer out = {0};
    html_short_name(&out, name);
    assert_string_equal(out.data, expected);
    buffer_free(&out);
}

TEST(only_a_long_name_loses_template_arguments)
{
    check_short_name("f<a<b<c>>>", "f&lt;a&lt;b&lt;c&gt;&gt;&gt;");
    check_short_name("f<a<" WORDS ">>::g, x.cc:3", "f&lt;a&lt;…&gt;&gt;::g, x.cc:3");
    check_short_name(WORDS "::operator<(int)", WORDS "::operator&lt;(int)");
}

static void check_plot(double change, double low, double high, const char *tick, const char *mark)
{
    struct paired_unit unit = {.unit = "ns/op",
                               .values = {100, 100 * (1 + change)},
                               .change = change,
                               .low = low,
                               .high = high,
                               .significant = true,
                               .pairs = 9};
    struct axis axis = {0};
    struct buffer out = {0};
    axis_include(&axis, &unit);
    changes_heading(axis, 0.01, &out);
    changes_cells(&unit, axis, &out);
    assert_contains(out.data, tick);
    assert_contains(out.data, mark);
    assert_int_equal(occurrences(&out, "nan") + occurrences(&out, "inf"), 0);
    buffer_free(&out);
}

TEST(a_change_is_drawn_under_its_tick)
{
    check_plot(-0.1, -0.15, -0.05, "x=\"29%\" y=\"12\">-10%", "cx=\"29.00%\"");
    check_plot(-0.1, -0.15, -0.05, "99% interval", "x1=\"18.50%\" x2=\"39.50%\"");
    check_plot(2, 1.5, 7, "x=\"71%\" y=\"12\">×3", "cx=\"71.00%\"");
    check_plot(-0.8, -0.95, -0.7, "x=\"29%\" y=\"12\">÷5", "cx=\"29.00%\"");
}

TEST(what_no_axis_holds_goes_to_the_edge)
{
    check_plot(-1, -1, -1, "÷4", "cx=\"1.00%\"");
    check_plot(1e6, NAN, NAN, "×100<", "cx=\"99.00%\"");
    check_plot(0, -1.5, 1.5, "÷4", "x1=\"1.00%\"");
}

TEST(a_bracket_runs_through_blanks_and_source_and_ends_at_instructions)
{
    const struct code_line source = {.kind = LINE_SOURCE, .text = "a.c:1  x++;", .loop_depth = 1};
    const struct code_line inside = {.kind = LINE_INSTRUCTION, .text = "inc %eax", .loop_depth = 1};
    struct code_row rows[] = {{{source}}, {{inside}}, {{{0}}}, {{source}}, {{inside}}, {{{0}}}};
    rows[1].sides[OLD].starts_loop = true;
    struct buffer out = {0};
    listing_html(&(struct listing){{"f", "nothing"}, rows, COUNT_OF(rows)}, false, &out);
    assert_int_equal(occurrences(&out, "<i "), 4);
    assert_int_equal(occurrences(&out, "\"loop opens head\""), 1);
    assert_int_equal(occurrences(&out, "\"loop\""), 2);
    assert_int_equal(occurrences(&out, "\"loop closes\""), 1);
    buffer_free(&out);
}

TEST(the_chain_and_the_stalls_stand_beside_their_instruction)
{
    struct code_row rows[] = {{.sides[NEW] = {.kind = LINE_INSTRUCTION,
                                              .text = "mov (%rax),%rax",
                                              .on_chain = true,
                                              .stall = "cache miss",
                                              .stall_share = 0.8}},
                              {.sides[NEW] = {.kind = LINE_INSTRUCTION, .text = "dec %ecx"}}};
    struct buffer out = {0};
    listing_html(&(struct listing){{"nothing", "f"}, rows, COUNT_OF(rows)}, true, &out);
    assert_int_equal(occurrences(&out, "instruction chain"), 1);
    assert_int_equal(occurrences(&out, "cache miss 80%</span><b>mov"), 1);
    assert_int_equal(occurrences(&out, "nothing"), 0);
    buffer_free(&out);
}

#define STACK(share, ...)                                                                          \
    {                                                                                              \
        {(char *[]){__VA_ARGS__}, COUNT_OF(((char *[]){__VA_ARGS__}))}, share                      \
    }

/* Of 100 ns, old spends 50 in `kept` and 50 in `gone`. Of 200, new spends 50 and 150 in `added`. */
static void draw_flame(bool significant, struct buffer *out)
{
    struct sampled_stack old[] = {STACK(0.25, "main", "kept"), STACK(0.5, "main", "gone"),
                                  STACK(0.25, "main", "kept")};
    struct sampled_stack new[] = {STACK(0.75, "main", "added"), STACK(0.25, "main", "kept")};
    struct paired_unit time = {"ns/op", {100, 200}, .significant = significant, .pairs = 9};
    flame_html(&(struct explanation){.measured = {.units = &time, .unit_count = 1},
                                     .stacks = {old, new},
                                     .stack_counts = {COUNT_OF(old), COUNT_OF(new)}},
               out);
}

TEST(a_call_that_takes_the_same_time_is_level_though_its_share_halves)
{
    struct buffer out = {0};
    draw_flame(true, &out);
    assert_contains(out.data, "class=\"level\" style=\"--tint:0%\" title=\"kept\nold: 50 ns/op\n"
                              "new: 50 ns/op\"");
    assert_contains(out.data, "class=\"less\" style=\"--tint:50%\" title=\"gone\n");
    assert_contains(out.data,
                    "width:75.000%\"><p class=\"more\" style=\"--tint:87%\" title=\"added");
    assert_int_equal(occurrences(&out, "<span>kept"), 2);
    buffer_free(&out);
}

TEST(without_a_change_in_time_the_graph_compares_shares)
{
    struct buffer out = {0};
    draw_flame(false, &out);
    assert_contains(out.data, "kept\nold: 50%\nnew: 25%");
    assert_int_equal(occurrences(&out, "ns/op"), 0);
    buffer_free(&out);
}

TEST(a_frame_with_all_the_time_is_exactly_full_width)
{
    struct sampled_stack stack = STACK(1, "main");
    struct paired_unit time = {"ns/op", {1, 19.0 / 7}, .significant = true, .pairs = 9};
    struct buffer out = {0};
    flame_html(&(struct explanation){.measured = {.units = &time, .unit_count = 1},
                                     .stacks = {&stack, &stack},
                                     .stack_counts = {1, 1}},
               &out);
    assert_int_equal(occurrences(&out, "width:100.000%"), 3);
    buffer_free(&out);
}

TEST(a_deep_recursion_is_cut_short_and_says_so)
{
    struct sampled_stack stack = {.share = 1};
    for (int i = 0; i < 5000; i++)
        strings_add(&stack.functions, "descend");
    struct buffer out = {0};
    flame_html(&(struct explanation){.stacks = {&stack, &stack}, .stack_counts = {1, 1}}, &out);
    assert_int_equal(occurrences(&out, "<span>descend"), 200);
    assert_int_equal(occurrences(&out, "deeper calls"), 2);
    buffer_free(&out);
    strings_free(&stack.functions);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(markup_and_stray_bytes_become_text),
        cmocka_unit_test(only_a_long_name_loses_template_arguments),
        cmocka_unit_test(a_change_is_drawn_under_its_tick),
        cmocka_unit_test(what_no_axis_holds_goes_to_the_edge),
        cmocka_unit_test(the_chain_and_the_stalls_stand_beside_their_instruction),
        cmocka_unit_test(a_bracket_runs_through_blanks_and_source_and_ends_at_instructions),
        cmocka_unit_test(a_call_that_takes_the_same_time_is_level_though_its_share_halves),
        cmocka_unit_test(without_a_change_in_time_the_graph_compares_shares),
        cmocka_unit_test(a_frame_with_all_the_time_is_exactly_full_width),
        cmocka_unit_test(a_deep_recursion_is_cut_short_and_says_so),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
