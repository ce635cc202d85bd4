/* Documents as aligned text. A table with groups is ruled as benchstat rules it. */
#include "base/memory.h"
#include "benchfmt/utf8.h"
#include "report/format/document.h"

#include <sys/param.h>

/* Each column of a table is set as three strips, of which those that are not used are 0 wide. */
enum { TEXT, DETAIL, MARKS, STRIPS };

struct strip {
    size_t start, width; /* both include the margin */
    const char *margin;  /* it goes before each text */
    bool stretches;      /* a heading that does not fit widens only such strips, if it has any */
};

enum align { ALIGN_LEFT, ALIGN_CENTER, ALIGN_RIGHT };

/* A table is gone through twice: without `out` to size the strips, and then to write it. */
struct setter {
    const struct report_table *table;
    struct strip *strips;
    struct buffer *out;
    size_t at; /* how many characters the line has */
};

static int widest_first(const void *a, const void *b)
{
    const struct strip *x = *(struct strip *const *)a, *y = *(struct strip *const *)b;
    return x->width != y->width ? ORDER(y->width, x->width) : ORDER(x, y);
}

/* Makes the strips as even as it can while they come to `need` in all. */
static void widen(struct strip *strips, size_t span, size_t need)
{
    size_t total = 0, count = 0;
    for (size_t i = 0; i < span; i++)
        total += strips[i].width;
    if (total >= need)
        return;
    struct strip **growing = xcalloc(span, sizeof *growing);
    for (size_t i = 0; i < span; i++) {
        if (strips[i].stretches || !strips->stretches)
            growing[count++] = &strips[i];
        else
            need -= strips[i].width;
    }
    ARRAY_SORT(growing, count, widest_first);
    for (size_t i = 0; i < count; i++) {
        growing[i]->width = MAX(growing[i]->width, howmany(need, count - i));
        need -= MIN(need, growing[i]->width);
    }
    free(growing);
}

static void pad_to(struct setter *setter, size_t position)
{
    memset(buffer_reserve(setter->out, position - setter->at), ' ', position - setter->at);
    buffer_advance(setter->out, position - setter->at);
    setter->at = position;
}

/* Sets a text across `span` strips. In a heading, a group's margin is its rule. */
static void set(struct setter *setter, size_t first, size_t span, enum align align,
                const char *text, bool is_heading)
{
    struct strip *strip = &setter->strips[first];
    size_t margin = utf8_length(strip->margin), width = utf8_length(text);
    if (!setter->out) {
        widen(strip, span, margin + width);
        return;
    }
    if (strip->stretches ? is_heading : strip->margin[strspn(strip->margin, " ")]) {
        pad_to(setter, strip->start);
        buffer_puts(setter->out, strip->margin);
        setter->at += margin;
    }
    size_t spare = strip[span].start - strip->start - margin - width;
    if (width)
        pad_to(setter, strip->start + margin + spare * align / ALIGN_RIGHT);
    buffer_puts(setter->out, text);
    setter->at += width;
}

static void end_line(struct setter *setter)
{
    if (setter->out)
        buffer_puts(setter->out, "\n");
    setter->at = 0;
}

static bool goes_on_under(const struct report_column *first, const struct report_column *column,
                          size_t level)
{
    for (size_t i = 0; column->starts_group && i <= level; i++)
        if (strcmp(first->group.items[i], column->group.items[i]) != 0)
            return false;
    return true;
}

/* The row of headings at a level. The titles are the level after the last. */
static void set_headings(struct setter *setter, size_t level)
{
    const struct report_table *table = setter->table;
    const struct report_column *columns = table->columns;
    bool ruled = table_has_groups(table), titles = level == table->levels;
    for (size_t first = ruled, end = first + 1; first < table->column_count; first = end++) {
        while (!titles && end < table->column_count &&
               goes_on_under(&columns[first], &columns[end], level))
            end++;
        enum align align = columns[first].starts_group ? ALIGN_CENTER : ALIGN_LEFT;
        if (!ruled && columns[first].kind != COLUMN_TEXT)
            align = ALIGN_RIGHT;
        set(setter, first * STRIPS, ruled ? (end - first) * STRIPS : 1, align,
            titles ? columns[first].title : columns[first].group.items[level], true);
    }
    if (ruled)
        set(setter, table->column_count * STRIPS, 1, ALIGN_LEFT, "", true);
    end_line(setter);
}

static void set_cell(struct setter *setter, const struct report_cell *cell)
{
    enum column_kind kind = setter->table->columns[cell->column].kind;
    size_t first = cell->column * STRIPS;
    set(setter, first + TEXT, 1, kind == COLUMN_TEXT || cell->left ? ALIGN_LEFT : ALIGN_RIGHT,
        cell->text, false);
    if (cell->detail && kind == COLUMN_ESTIMATE) {
        set(setter, first + DETAIL, 1, ALIGN_RIGHT, cell->detail, false);
    } else if (cell->detail) {
        char *bracketed = xprintf("(%s)", cell->detail);
        set(setter, first + DETAIL, 1, ALIGN_LEFT, bracketed, false);
        free(bracketed);
    }
    if (cell->marks)
        set(setter, first + MARKS, 1, ALIGN_LEFT, cell->marks, false);
}

static void set_rows(struct setter *setter)
{
    const struct report_table *table = setter->table;
    for (size_t row = 0, i = 0; row < table->row_count; row++) {
        for (; i < table->cell_count && table->cells[i].row == row; i++)
            set_cell(setter, &table->cells[i]);
        end_line(setter);
    }
}

static void size_strips(struct setter *setter)
{
    const struct report_table *table = setter->table;
    size_t count = table->column_count * STRIPS;
    bool is_indented = !table->at_margin && !table_has_groups(table);
    struct strip *strips = setter->strips = xcalloc(count + 2, sizeof *strips);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct report_column *column = &table->columns[i];
        struct strip *own = &strips[i * STRIPS];
        own[TEXT].stretches = column->starts_group;
        own[TEXT].margin = column->starts_group ? " │ " : i || is_indented ? "  " : "";
        own[DETAIL].margin = column->kind == COLUMN_ESTIMATE ? " ± " : " ";
        own[MARKS].margin = " ";
    }
    strips[count].margin = " │";
    set_rows(setter);
    for (size_t level = table->levels + 1; level-- > 0;) /* the narrowest spans first */
        set_headings(setter, level);
    for (size_t i = 0; i <= count; i++)
        strips[i + 1].start = strips[i].start + strips[i].width;
}

static void put_lines(struct buffer *out, const struct strings *lines)
{
    for (size_t i = 0; i < lines->count; i++)
        buffer_printf(out, "%s\n", lines->items[i]);
}

static void put_table(struct document *document, struct report_table *table)
{
    struct setter setter = {.table = table};
    table_mark_footnotes(table);
    size_strips(&setter);
    setter.out = document_block(document);
    put_lines(setter.out, &table->caption);
    for (size_t level = 0; level <= table->levels; level++)
        set_headings(&setter, level);
    set_rows(&setter);
    put_lines(setter.out, &table->footnotes);
    free(setter.strips);
}

static void put_heading(struct document *document, const char *text)
{
    buffer_printf(document_block(document), "%s\n", text);
    document->begun = false; /* no blank line parts it from what it heads */
}

static void put_paragraph(struct document *document, const struct paragraph *paragraph)
{
    struct buffer *out = document_block(document);
    bool has_sentence = paragraph->strong || paragraph->text;
    if (has_sentence)
        buffer_printf(out, "%s%s\n", paragraph->strong ? paragraph->strong : "",
                      paragraph->text ? paragraph->text : "");
    for (size_t i = 0; i < paragraph->items.count; i++) {
        buffer_puts(out, has_sentence ? "  " : "");
        if (paragraph->terms.count)
            buffer_printf(out, "%-5s ", paragraph->terms.items[i]);
        buffer_printf(out, "%s\n", paragraph->items.items[i]);
    }
}

const struct report_format format_text = {
    .name = "text",
    .heading = put_heading,
    .paragraph = put_paragraph,
    .table = put_table,
};
