/* The words and numbers of tables that do not depend on the format. */
#include "report/table_format.h"

#include "base/memory.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

struct strings table_heading(const struct tables *tables, size_t index)
{
    const struct projection *groups = &tables->samples->groups;
    struct strings lines = {0};
    for (size_t i = 0; i < groups->count; i++) {
        const struct field *field = &groups->fields[i];
        const char *value = tuple_value(tables->items[index].group, field);
        if (index == 0 || strcmp(value, tuple_value(tables->items[index - 1].group, field)) != 0)
            strings_adopt(&lines, xprintf("%s: %s", field->key, value));
    }
    return lines;
}

struct scale row_scale(const struct table *table, const struct table_row *row)
{
    double centers[COLUMNS_LIMIT];
    for (size_t i = 0; i < row->count; i++)
        centers[i] = row->cells[i].summary.center;
    return scale_for(centers, row->count, unit_is_binary(table->unit));
}

struct number_text cell_range(const struct cell *cell)
{
    double center = cell->summary.center, low = cell->summary.low, high = cell->summary.high;
    if (isinf(low) || isinf(high))
        return (struct number_text){"∞"};
    if (ORDER(low, 0) != ORDER(center, 0) || ORDER(high, 0) != ORDER(center, 0))
        return (struct number_text){"?"};
    struct number_text range;
    snprintf(range.text, sizeof range.text, "%.0f%%",
             center == 0 ? 0 : 100 * fmax(high / center - 1, 1 - low / center));
    return range;
}

static struct number_text change_by(double ratio)
{
    struct number_text change = {"?"};
    if (!isnan(ratio))
        snprintf(change.text, sizeof change.text, "%+.2f%%", (ratio - 1) * 100);
    return change;
}

struct number_text cell_change(const struct cell *cell)
{
    double old = cell->base->summary.center, new = cell->summary.center;
    if (!cell->significant)
        return (struct number_text){"~"};
    if (old == new)
        return (struct number_text){"0.00%"};
    return change_by(old == 0 ? NAN : new / old);
}

struct number_text column_change(const struct table_column *column)
{
    return change_by(column->ratio);
}

struct number_text cell_test(const struct cell *cell)
{
    size_t old = cell->base->sample->count, new = cell->sample->count;
    char p[16] = "";
    if (cell->p != 0)
        snprintf(p, sizeof p, "p=%.3f ", cell->p);
    struct number_text test;
    if (old == new)
        snprintf(test.text, sizeof test.text, "%sn=%zu", p, old);
    else
        snprintf(test.text, sizeof test.text, "%sn=%zu+%zu", p, old, new);
    return test;
}

static void put_superscript(struct buffer *out, size_t number)
{
    static const char *const digits[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    if (number >= 10)
        put_superscript(out, number / 10);
    buffer_puts(out, digits[number % 10]);
}

const char *footnotes_mark(struct footnotes *footnotes, const struct strings *notes)
{
    buffer_clear(&footnotes->marks);
    for (size_t i = 0; i < notes->count; i++) {
        buffer_puts(&footnotes->marks, i ? " " : "");
        put_superscript(&footnotes->marks,
                        atoms_add_text(&footnotes->texts, notes->items[i])->index + 1);
    }
    return buffer_text(&footnotes->marks);
}

struct strings footnotes_take(struct footnotes *footnotes)
{
    struct strings lines = {0};
    for (const struct atom *text = footnotes->texts.first; text; text = text->hh.next) {
        struct buffer line = {0};
        put_superscript(&line, text->index + 1);
        buffer_printf(&line, " %s", text->bytes);
        strings_adopt(&lines, buffer_take(&line));
    }
    atoms_free(&footnotes->texts);
    buffer_free(&footnotes->marks);
    return lines;
}
