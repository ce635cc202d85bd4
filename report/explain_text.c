/* The report for a terminal. */
#include "analysis/explain/detect/words.h"
#include "benchfmt/utf8.h"
#include "report/explain_report.h"
#include "report/paired_report.h"

#include <math.h>
#include <string.h>

enum {
    PAGE_COLUMNS = 100,
    TITLE_COLUMNS = 52,
    SIDE_COLUMNS = 76,
    STALL_COLUMNS = 16,
    LOOP_COLUMNS = 3,
    FIGURE_COLUMNS = 16, /* executions and time */
    LISTINGS_SHOWN = 3,
};

/* Appends up to `most` characters, and returns how many. None of them can steer a terminal. */
static size_t put_plain(struct buffer *out, const char *text, size_t most)
{
    size_t count = 0;
    for (; *text && count < most; count++) {
        const char *start = text;
        uint32_t code = utf8_next(&text);
        if (code == UTF8_INVALID || code < ' ' || (code >= 0x7f && code < 0xa0))
            buffer_puts(out, code == '\t' ? " " : "?");
        else
            buffer_append(out, start, (size_t)(text - start));
    }
    return count;
}

static void pad(struct buffer *out, size_t used, size_t columns)
{
    buffer_printf(out, "%*s", used < columns ? (int)(columns - used) : 0, "");
}

static void put_paragraph(struct buffer *out, size_t indent, const char *text)
{
    size_t used = 0;
    while (*text) {
        size_t length = strcspn(text, " ");
        if (used > 0 && used + 1 + length > PAGE_COLUMNS) {
            buffer_puts(out, "\n");
            used = 0;
        }
        pad(out, 0, used ? 1 : indent);
        used += used ? 1 : indent;
        struct buffer word = {0};
        buffer_append(&word, text, length);
        used += put_plain(out, word.data, length);
        buffer_free(&word);
        text += length + strspn(text + length, " ");
    }
    buffer_puts(out, used ? "\n" : "");
}

static void put_unit(const struct paired_unit *unit, struct buffer *out)
{
    bool is_time = strcmp(unit->unit, "ns/op") == 0;
    buffer_printf(out, "  %s", is_time ? "time" : unit->unit);
    if (!isnan(unit->change))
        buffer_printf(out, " %+.1f%s", 100 * unit->change, paired_change_suffix(unit));
    if (unit->high - unit->low >= 0.0005) {
        buffer_puts(out, " ");
        paired_interval_text(unit, 1, out);
    }
    buffer_printf(out, " (%s -> %s%s)\n", grouped(unit->values[OLD]).text,
                  grouped(unit->values[NEW]).text, is_time ? " ns/op" : "");
}

static void put_units(const struct comparison *measured, struct buffer *out)
{
    for (size_t i = 0; i < measured->unit_count; i++)
        if (unit_is_notable(&measured->units[i]))
            put_unit(&measured->units[i], out);
    char *coverage = comparison_coverage(measured);
    put_paragraph(out, 2, coverage);
    free(coverage);
}

static void put_finding(const struct finding *finding, size_t number, struct buffer *out)
{
    struct buffer title = {0}, effect = {0};
    buffer_printf(&title, "  %zu. ", number);
    finding_title(finding, &title);
    finding_effect(finding, &effect);
    if (finding->evidence != EVIDENCE_EXACT)
        buffer_printf(&effect, "%s(%s)", effect.size ? " " : "", evidence_name(finding->evidence));
    size_t used = put_plain(out, title.data, title.size);
    if (effect.size) {
        pad(out, used, TITLE_COLUMNS);
        buffer_printf(out, "   %s", effect.data);
    }
    buffer_puts(out, "\n");
    put_paragraph(out, strlen("  1. "), finding->text);
    put_paragraph(out, strlen("  1. "), finding->advice);
    buffer_free(&title);
    buffer_free(&effect);
}

/* A bar for each loop around the line; the innermost shows where its loop starts and goes round. */
static void put_loops(const struct code_line *line, struct buffer *cell)
{
    char marks[LOOP_COLUMNS + 1] = "";
    size_t depth = line->loop_depth < LOOP_COLUMNS ? line->loop_depth : LOOP_COLUMNS;
    memset(marks, '|', depth);
    if (depth > 0 && (line->starts_loop || line->jumps_back))
        marks[depth - 1] = line->starts_loop ? '>' : '^';
    buffer_printf(cell, "%-*s", LOOP_COLUMNS, marks);
}

static void format_line(const struct code_line *line, struct buffer *cell)
{
    if (line->kind == LINE_BLANK)
        return;
    if (line->kind == LINE_INSTRUCTION) {
        buffer_printf(cell, "%9s ", isnan(line->count) ? "" : grouped(line->count).text);
        if (line->time_share >= 0.0005)
            buffer_printf(cell, "%4.*f%%", line->time_share < 0.9995, 100 * line->time_share);
    }
    pad(cell, cell->size, FIGURE_COLUMNS);
    if (line->kind != LINE_FUNCTION)
        put_loops(line, cell);
    if (line->kind == LINE_INSTRUCTION)
        buffer_printf(cell, "  %lx %c", line->address, line->on_chain ? '*' : ' ');
    if (!line->stall) {
        buffer_printf(cell, "%s%s", line->text, line->kind == LINE_FUNCTION ? ":" : "");
        return;
    }
    size_t start = SIDE_COLUMNS - STALL_COLUMNS - strlen("<- ");
    put_plain(cell, line->text, cell->size + 1 < start ? start - cell->size - 1 : 0);
    pad(cell, cell->size, start);
    buffer_printf(cell, "<- %s %.0f%%", line->stall, 100 * line->stall_share);
}

/* Empties the cells. */
static void put_row(struct buffer cells[SIDES], struct buffer *out)
{
    pad(out, put_plain(out, buffer_text(&cells[OLD]), SIDE_COLUMNS),
        cells[NEW].size ? SIDE_COLUMNS : 0);
    put_plain(out, buffer_text(&cells[NEW]), SIDE_COLUMNS);
    buffer_puts(out, "\n");
    buffer_clear(&cells[OLD]);
    buffer_clear(&cells[NEW]);
}

static void put_listing(const struct listing *listing, bool alone, struct buffer *out)
{
    struct buffer cells[SIDES] = {0};
    int first = alone ? NEW : OLD;
    buffer_puts(out, "\n");
    for (int side = first; side < SIDES; side++)
        buffer_printf(&cells[side - first], "  %s%s%s", alone ? "" : side_name(side),
                      alone ? "" : ": ", listing->titles[side]);
    put_row(cells, out);
    for (int side = first; side < SIDES; side++)
        buffer_printf(&cells[side - first], "%9s %5s loops", "runs/op", "time");
    put_row(cells, out);
    for (size_t i = 0; i < listing->row_count; i++) {
        for (int side = first; side < SIDES; side++)
            format_line(&listing->rows[i].sides[side], &cells[side - first]);
        put_row(cells, out);
    }
    buffer_free(&cells[OLD]);
    buffer_free(&cells[NEW]);
}

void explanation_text(const struct report *report, size_t index, bool code, struct buffer *out)
{
    const struct explanation *explanation = &report->benchmarks[index];
    char *heading = explanation_heading(explanation, report->with_cpu);
    buffer_printf(out, "%s\n", heading);
    free(heading);
    if (explanation->measured.status != COMPARED && explanation->alone) {
        char *why = explanation_excuse(explanation);
        put_paragraph(out, 2, why);
        free(why);
        return;
    }
    if (explanation->measured.status != COMPARED) {
        comparison_text(&explanation->measured, report->alpha, out);
        return;
    }
    put_paragraph(out, 2, explanation->verdict);
    if (explanation->alone) {
        buffer_puts(out, "  ");
        put_own_units(&explanation->measured, out);
        buffer_puts(out, "\n");
    } else {
        put_units(&explanation->measured, out);
    }
    buffer_puts(out, "\n");
    for (size_t i = 0; i < explanation->finding_count; i++)
        put_finding(&explanation->findings[i], i + 1, out);
    put_paragraph(out, 2, explanation->remainder);
    for (size_t i = 0; i < explanation->notes.count; i++) {
        struct buffer note = {0};
        buffer_printf(&note, "Note: %s.", explanation->notes.items[i]);
        put_paragraph(out, 2, note.data);
        buffer_free(&note);
    }
    places_describe(explanation, &(struct document){&format_text, .out = out, .begun = true});
    for (size_t i = 0; code && i < explanation->listing_count && i < LISTINGS_SHOWN; i++)
        put_listing(&explanation->listings[i], explanation->alone, out);
}
