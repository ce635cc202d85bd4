/* Lays out the page: a summary, and for each benchmark its changes, findings, graph and code. */
#include "report/html/page.h"

#include "analysis/explain/detect/words.h"
#include "base/memory.h"
#include "base/version.h"
#include "report/explain_report.h"
#include "report/format/formats.h"
#include "report/gate_report.h"
#include "report/html/changes.h"
#include "report/html/code.h"
#include "report/html/flame.h"
#include "report/html/markup.h"
#include "report/paired_report.h"

#include <string.h>

extern const char page_stylesheet[];
__asm__(".pushsection .rodata\n"
        ".globl page_stylesheet\n"
        ".hidden page_stylesheet\n"
        "page_stylesheet: .incbin \"report/html/page.css\"\n"
        ".byte 0\n"
        ".popsection");

/* Anchors count benchmarks, findings and listings from 1: "b2", "b2-finding1", "b2-code1". */
struct section {
    const struct report *report;
    const struct explanation *explanation;
    size_t number;
};

/* What the rows of the summary have in common. */
struct page_summary {
    const char *unit;
    struct axis axis;
    bool sides_vary;
};

/* A long name is better broken at a slash than inside a number. */
static void put_name(const struct report *report, const struct comparison *measured,
                     struct buffer *out)
{
    char *name = comparison_name(measured, report->with_cpu);
    for (char *rest = name, *part; (part = strsep(&rest, "/"));) {
        html_escape(out, part);
        buffer_puts(out, rest ? "/<wbr>" : "");
    }
    free(name);
}

static void put_sides(const struct explanation *explanation, struct buffer *out)
{
    buffer_puts(out, "<p class=\"sides\">");
    for (int side = explanation->alone ? NEW : OLD; side < SIDES; side++) {
        buffer_printf(out, "<span class=\"side\">%s</span>",
                      explanation->alone ? "build" : side_name(side));
        html_wrap(out, "<code>", explanation->measured.labels[side], "</code> ");
    }
    buffer_puts(out, "</p>\n");
}

static const char *rows_of(const struct report *report)
{
    return report->alone ? "benchmarks" : "comparisons";
}

static void put_head(const struct report *report, struct buffer *out)
{
    buffer_puts(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                     "<meta http-equiv=\"Content-Security-Policy\" "
                     "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
                     "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
    char *title = report->count == 1
                      ? comparison_name(&report->benchmarks[0].measured, report->with_cpu)
                      : xprintf("%zu %s", report->count, rows_of(report));
    html_escape(out, title);
    free(title);
    buffer_printf(out, " · cperf explain</title>\n<style>\n%s</style>\n</head>\n", page_stylesheet);
}

static void put_gate(const struct gate *gate, struct buffer *out)
{
    struct buffer text = {0};
    gate_text(gate, &text);
    html_wrap(out, gate->failures.count ? "<p class=\"gate failure\">" : "<p class=\"gate\">",
              buffer_text(&text), "</p>\n");
    buffer_free(&text);
}

static void put_excuse(const struct explanation *explanation, struct buffer *out)
{
    const struct comparison *measured = &explanation->measured;
    char *why = explanation_excuse(explanation);
    html_wrap(out,
              measured->status == SIDE_FAILED ? "<p class=\"failure\">" : "<p class=\"excuse\">",
              why, "</p>");
    free(why);
}

/* The time, unless the sides are saved profiles of something else. */
static const char *summary_unit(const struct report *report)
{
    static const char *const units[] = {"ns/op", "instructions/op", "B/op"};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        for (size_t j = 0; j < report->count; j++)
            if (comparison_unit(&report->benchmarks[j].measured, units[i]))
                return units[i];
    return units[0];
}

static bool sides_vary(const struct report *report)
{
    for (size_t i = 1; i < report->count; i++)
        for (int side = OLD; side < SIDES; side++)
            if (strcmp(report->benchmarks[i].measured.labels[side],
                       report->benchmarks[0].measured.labels[side]) != 0)
                return true;
    return false;
}

static void put_summary_row(const struct section *section, const struct page_summary *summary,
                            struct buffer *out)
{
    const struct explanation *explanation = section->explanation;
    const struct comparison *measured = &explanation->measured;
    const struct paired_unit *unit = comparison_unit(measured, summary->unit);
    buffer_printf(out, "<tr><th><a href=\"#b%zu\">", section->number);
    put_name(section->report, measured, out);
    buffer_puts(out, "</a><small>");
    if (summary->sides_vary) {
        html_escape(out, measured->labels[OLD]);
        html_wrap(out, " → ", measured->labels[NEW], "");
    }
    buffer_puts(out, "</small></th>");
    if (unit && measured->status == COMPARED && explanation->alone) {
        buffer_printf(out, "<td colspan=\"%d\">%s</td>", CHANGE_CELLS,
                      grouped(unit->values[NEW]).text);
    } else if (unit && measured->status == COMPARED) {
        changes_cells(unit, summary->axis, out);
    } else {
        buffer_printf(out, "<td colspan=\"%d\">", CHANGE_CELLS);
        if (measured->status != COMPARED)
            put_excuse(explanation, out);
        buffer_puts(out, "</td>");
    }
    buffer_puts(out, "<td class=\"cause\">");
    if (explanation->finding_count) {
        const struct finding *first = &explanation->findings[0];
        buffer_printf(out, "<a href=\"#b%zu-finding1\">%s%s%s</a><small>", section->number,
                      first->kind, explanation->alone ? "" : " in ",
                      explanation->alone ? "" : side_name(first->side));
        html_name(out, first->function);
        buffer_puts(out, "</small>");
    } else if (measured->status == COMPARED) {
        buffer_puts(out, "none");
    }
    buffer_puts(out, "</td></tr>\n");
}

static void put_summary(const struct report *report, struct buffer *out)
{
    struct page_summary summary = {.unit = summary_unit(report), .sides_vary = sides_vary(report)};
    for (size_t i = 0; i < report->count; i++) {
        const struct paired_unit *unit =
            comparison_unit(&report->benchmarks[i].measured, summary.unit);
        if (unit)
            axis_include(&summary.axis, unit);
    }
    buffer_printf(out, "<section id=\"summary\"><h2>%zu %s</h2>\n", report->count, rows_of(report));
    if (!summary.sides_vary)
        put_sides(report->benchmarks, out);
    buffer_printf(out, "<table class=\"changes\"><thead><tr><th>%s</th>", summary.unit);
    if (report->alone)
        buffer_printf(out, "<th colspan=\"%d\"></th>", CHANGE_CELLS);
    else
        changes_heading(summary.axis, report->alpha, out);
    buffer_puts(out, "<th>first finding</th></tr></thead>\n");
    for (size_t i = 0; i < report->count; i++)
        put_summary_row(&(struct section){report, &report->benchmarks[i], i + 1}, &summary, out);
    buffer_puts(out, "</table></section>\n");
}

static size_t count_notable(const struct comparison *measured)
{
    size_t count = 0;
    for (size_t i = 0; i < measured->unit_count; i++)
        count += unit_is_notable(&measured->units[i]);
    return count;
}

static void put_units(const struct section *section, bool notable, struct buffer *out)
{
    const struct comparison *measured = &section->explanation->measured;
    const struct paired_unit *units = measured->units, *end = units + measured->unit_count;
    struct axis axis = {0};
    for (const struct paired_unit *unit = units; unit < end; unit++)
        if (unit_is_notable(unit) == notable)
            axis_include(&axis, unit);
    buffer_puts(out, "<table class=\"changes units\"><thead><tr><th>");
    if (measured->pair_count > 1)
        buffer_printf(out, "%zu pairs of runs", measured->pair_count);
    buffer_puts(out, "</th>");
    changes_heading(axis, section->report->alpha, out);
    buffer_puts(out, "</tr></thead>\n");
    for (const struct paired_unit *unit = units; unit < end; unit++) {
        if (unit_is_notable(unit) != notable)
            continue;
        html_wrap(out, "<tr><th>", unit->unit, "</th>");
        changes_cells(unit, axis, out);
        buffer_puts(out, "</tr>\n");
    }
    buffer_puts(out, "</table>\n");
}

/* The other units get an axis of their own, as a rare event's noise would flatten the time. */
static void put_changes(const struct section *section, struct buffer *out)
{
    const struct comparison *measured = &section->explanation->measured;
    html_wrap(out, "<p class=\"lead\">", section->explanation->verdict, "</p>\n");
    if (section->explanation->alone) {
        struct buffer text = {0};
        put_own_units(measured, &text);
        html_wrap(out, "<p class=\"lead\">", buffer_text(&text), "</p>\n");
        buffer_free(&text);
        return;
    }
    size_t notable = count_notable(measured);
    if (measured->unit_count)
        put_units(section, notable > 0, out);
    char *coverage = comparison_coverage(measured);
    html_wrap(out, "<p class=\"note\">The verdict ", coverage, ".</p>\n");
    free(coverage);
    if (notable > 0 && notable < measured->unit_count) {
        buffer_puts(out, "<details><summary>Other units</summary>\n");
        put_units(section, false, out);
        buffer_puts(out, "</details>\n");
    }
}

static void put_finding(const struct section *section, size_t index, struct buffer *out)
{
    const struct finding *finding = &section->explanation->findings[index];
    struct buffer text = {0};
    buffer_printf(out, "<li id=\"b%zu-finding%zu\"><div class=\"title\">", section->number,
                  index + 1);
    finding_title(finding, &text);
    html_name(out, text.data);
    buffer_clear(&text);
    finding_effect(finding, &text);
    html_wrap(out, "<span class=\"effect\">", buffer_text(&text), "</span>");
    html_wrap(out, "</div>\n<p>", finding->text, "</p>\n");
    html_wrap(out, "<p class=\"advice\">", finding->advice, "</p>\n");
    buffer_printf(out, "<p class=\"note\">Evidence: %s", evidence_name(finding->evidence));
    if (finding->listing != NO_LISTING)
        buffer_printf(out, " · <a href=\"#b%zu-code%d\">See the code</a>", section->number,
                      finding->listing + 1);
    buffer_puts(out, "</p></li>\n");
    buffer_free(&text);
}

static void put_findings(const struct section *section, struct buffer *out)
{
    const struct explanation *explanation = section->explanation;
    buffer_puts(out, "<h3>Findings</h3>\n<ol class=\"findings\">\n");
    for (size_t i = 0; i < explanation->finding_count; i++)
        put_finding(section, i, out);
    buffer_puts(out, "</ol>\n");
    html_wrap(out, "<p>", explanation->remainder, "</p>\n");
    for (size_t i = 0; i < explanation->notes.count; i++)
        html_wrap(out, "<p class=\"note\">Note: ", explanation->notes.items[i], ".</p>\n");
}

static void put_listing(const struct section *section, size_t index, struct buffer *out)
{
    const struct explanation *explanation = section->explanation;
    size_t links = 0;
    buffer_printf(out, "<div class=\"listing\" id=\"b%zu-code%zu\"><h3>", section->number,
                  index + 1);
    for (size_t i = 0; i < explanation->finding_count; i++)
        if (explanation->findings[i].listing == (int)index)
            buffer_printf(out, "%s<a href=\"#b%zu-finding%zu\">%zu. %s</a>",
                          links++ ? ", " : "Code for ", section->number, i + 1, i + 1,
                          explanation->findings[i].kind);
    buffer_printf(out, "%s</h3>\n", links ? "" : "The hottest code");
    listing_html(&explanation->listings[index], explanation->alone, out);
    buffer_puts(out, "</div>\n");
}

static void put_section_heading(const struct section *section, struct buffer *out)
{
    const struct comparison *measured = &section->explanation->measured;
    if (section->report->count > 1)
        buffer_puts(out, "<nav><a href=\"#summary\">Summary</a></nav>");
    buffer_puts(out, "<h2>");
    put_name(section->report, measured, out);
    buffer_puts(out, "</h2>\n");
    put_sides(section->explanation, out);
}

static void put_section(const struct section *section, struct buffer *out)
{
    const struct explanation *explanation = section->explanation;
    buffer_printf(out, "<section id=\"b%zu\">", section->number);
    put_section_heading(section, out);
    if (explanation->measured.status == COMPARED) {
        put_changes(section, out);
        put_findings(section, out);
        buffer_puts(out, explanation->places.count ? "<h3>Places</h3>\n" : "");
        buffer_puts(out, "<div class=\"places\">\n");
        places_describe(explanation, &(struct document){&format_html, .out = out});
        buffer_printf(out, "</div>\n<h3>%s graph</h3>\n",
                      explanation->alone ? "Flame" : "Differential flame");
        flame_html(explanation, out);
        for (size_t i = 0; i < explanation->listing_count; i++)
            put_listing(section, i, out);
    } else {
        put_excuse(explanation, out);
    }
    buffer_puts(out, "</section>\n");
}

void report_html(const struct report *report, const struct paired_run *run, struct buffer *out)
{
    put_head(report, out);
    buffer_puts(out, "<body>\n<h1>cperf explain <small>" CPERF_RELEASE "</small></h1>\n");
    struct document document = {&format_html, .out = out};
    struct notes notes = {0};
    for (size_t i = 0; i < run->count; i++)
        notes_extend(&notes, &run->comparisons[i].notes);
    notes_extend(&notes, &run->notes);
    put_gate(run->gate, out);
    document_warnings(&document, &notes);
    if (report->count > 1)
        put_summary(report, out);
    for (size_t i = 0; i < report->count; i++)
        put_section(&(struct section){report, &report->benchmarks[i], i + 1}, out);
    document_notes(&document, &notes);
    notes_free(&notes);
    buffer_puts(out, "</body>\n</html>\n");
}
