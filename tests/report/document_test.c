/* One description in each format, and a paired run's notes and verdict in each. */
#include "base/memory.h"
#include "report/paired_report.h"
#include "tests/unit.h"

static void assert_table(const struct report_format *format, const char *expected)
{
    struct strings notes = {0};
    strings_add(&notes, "few");
    struct report_table table = {0};
    table_add_column(&table, COLUMN_TEXT, "name");
    table_add_column(&table, COLUMN_NUMBER, "calls");
    table_add_cell(&table, "<a>|,");
    table_add_cell(&table, "%d", 7)->notes = &notes;
    table_end_row(&table);
    table.next_column = 1;
    table_add_cell(&table, "%d", 12)->strong = true;
    table_end_row(&table);
    struct buffer out = {0}, aside = {0};
    document_table(&(struct document){format, .out = &out, .aside = &aside}, &table);
    buffer_puts(&out, buffer_text(&aside));
    assert_string_equal(out.data, expected);
    buffer_free(&out);
    buffer_free(&aside);
    strings_free(&notes);
}

TEST(a_table_reaches_every_format_with_its_footnotes)
{
    assert_table(&format_text, "  name   calls\n  <a>|,      7 ¹\n            12\n¹ few\n");
    assert_table(&format_csv, "name,calls\n\"<a>|,\",7\n,12\nB2: few\n");
    assert_table(&format_markdown, "| name | calls |\n|:--|--:|\n| &lt;a&gt;\\|, | 7 ¹ |\n"
                                   "| | **12** |\n\n- ¹ few\n");
    assert_table(&format_html,
                 "<table><thead><tr><th>name</th><th class=\"number\">calls</th></tr></thead>\n"
                 "<tr><td>&lt;a&gt;|,</td><td class=\"number\">7 ¹</td></tr>\n"
                 "<tr><td></td><td class=\"number\"><strong>12</strong></td></tr>\n</table>\n"
                 "<ul>\n<li>¹ few</li>\n</ul>\n");
}

/* Two pairs of equal times, under a gate on time. */
static struct paired_run run_failing_at(double old, double new, struct gate *gate)
{
    struct error err;
    assert_true(gate_parse("ns/op=5%", gate, &err));
    struct paired_run run = {.alpha = 0.01, .gate = gate};
    struct comparison *comparison = ARRAY_PUSH(run.comparisons, run.count);
    *comparison =
        (struct comparison){xstrdup("BenchmarkGet"), .labels = {xstrdup("a"), xstrdup("b")}};
    for (int i = 0; i < 2 * SIDES; i++) {
        if (i % SIDES == OLD)
            (void)ARRAY_PUSH(comparison->pairs, comparison->pair_count);
        struct result *result = &comparison->pairs[i / SIDES].sides[i % SIDES];
        result_set(result, "ns/op", 10);
        result_set(result, "failures/op", i == 0 ? old : i == 1 ? new : 0);
    }
    comparison_summarize(comparison, run.alpha);
    return run;
}

static bool passes(double old, double new, bool interrupted)
{
    struct gate gate = {0};
    struct paired_run run = run_failing_at(old, new, &gate);
    run.interrupted = interrupted;
    bool passed = paired_run_conclude(&run);
    assert_int_equal(gate.failures.count, !passed);
    paired_run_free(&run);
    gate_free(&gate);
    return passed;
}

TEST(more_failures_or_an_interruption_fail_a_gate_on_time)
{
    assert_true(passes(0, 0, false));
    assert_true(passes(0.5, 0.1, false));
    assert_false(passes(0, 0.1, false));
    assert_false(passes(0, 0, true));
}

TEST(notes_and_the_verdict_reach_each_format_that_stands_alone)
{
    struct gate gate = {0};
    struct paired_run run = run_failing_at(0, 0.1, &gate);
    notes_add(&run.notes, "of the run");
    notes_warn(&run.comparisons->notes, "of the benchmark");
    paired_run_conclude(&run);
    const struct report_format *formats[] = {&format_json, &format_markdown, &format_html};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct buffer out = {0};
        paired_report(&run, formats[i], &out);
        assert_contains(out.data, "of the run");
        assert_contains(out.data, "of the benchmark");
        assert_contains(out.data, "Get: failures/op went from");
        buffer_free(&out);
    }
    paired_run_free(&run);
    gate_free(&gate);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_reaches_every_format_with_its_footnotes),
        cmocka_unit_test(more_failures_or_an_interruption_fail_a_gate_on_time),
        cmocka_unit_test(notes_and_the_verdict_reach_each_format_that_stands_alone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
