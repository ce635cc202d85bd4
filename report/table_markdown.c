/* Tables in GitHub's Markdown, for a comment on a pull request. */
#include "report/escape.h"
#include "report/table_format.h"

#include <math.h>
#include <stdlib.h>

static void put_label(struct buffer *out, const struct projection *projection,
                      const struct atom *tuple)
{
    char *label = tuple_label(projection, tuple);
    markdown_escape(out, label);
    free(label);
}

static void end_cell(struct buffer *out, struct footnotes *footnotes, const struct strings *notes)
{
    buffer_printf(out, "%s%s |", notes->count ? " " : "", footnotes_mark(footnotes, notes));
}

static void put_headings(struct buffer *out, const struct table *table,
                         const struct projection *columns)
{
    buffer_puts(out, "| ");
    markdown_escape(out, table->unit);
    for (size_t i = 0; i < table->column_count; i++) {
        buffer_puts(out, " | ");
        put_label(out, columns, table->columns[i].tuple);
        buffer_puts(out, i ? " | vs base" : "");
    }
    buffer_puts(out, " |\n|:--|");
    for (size_t i = 0; i < table->column_count; i++)
        buffer_puts(out, i ? "--:|--:|" : "--:|");
    buffer_puts(out, "\n");
}

static void put_cells(struct buffer *out, const struct table *table, const struct table_row *row,
                      struct footnotes *footnotes)
{
    struct scale scale = row_scale(table, row);
    for (size_t i = 0; i < table->column_count; i++) {
        const struct cell *cell = row_find_cell(row, table->columns[i].tuple);
        if (!cell) {
            buffer_puts(out, i ? " | |" : " |");
            continue;
        }
        buffer_printf(out, " %s ± %s", scaled(cell->summary.center, scale).text,
                      cell_range(cell).text);
        end_cell(out, footnotes, &cell->notes);
        if (cell->base) {
            bool changed = cell->significant && cell->summary.center != cell->base->summary.center;
            const char *emphasis = changed ? "**" : "";
            buffer_printf(out, " %s%s%s (%s)", emphasis, cell_change(cell).text, emphasis,
                          cell_test(cell).text);
        }
        if (i > 0)
            end_cell(out, footnotes, &cell->change_notes);
    }
}

static void put_geomeans(struct buffer *out, const struct table *table, struct footnotes *footnotes)
{
    buffer_puts(out, "| geomean |");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct table_column *column = &table->columns[i];
        if (!isnan(column->geomean))
            buffer_printf(out, " %s", scaled_in_unit(column->geomean, table->unit).text);
        if (i > 0)
            buffer_printf(out, " | %s", column_change(column).text);
        end_cell(out, footnotes, &column->notes);
    }
    buffer_puts(out, "\n");
}

static void put_list(struct buffer *out, const char *title, struct strings items)
{
    markdown_list(out, title, &items);
    strings_free(&items);
}

void tables_markdown(const struct tables *tables, struct buffer *out)
{
    for (size_t i = 0; i < tables->count; i++) {
        const struct table *table = &tables->items[i];
        struct footnotes footnotes = {0};
        put_list(out, "Config", table_heading(tables, i));
        buffer_puts(out, out->size ? "\n" : "");
        put_headings(out, table, &tables->samples->columns);
        for (size_t row = 0; row < table->row_count; row++) {
            buffer_puts(out, "| ");
            put_label(out, &tables->samples->rows, table->rows[row].tuple);
            buffer_puts(out, " |");
            put_cells(out, table, &table->rows[row], &footnotes);
            buffer_puts(out, "\n");
        }
        if (table->row_count > 1)
            put_geomeans(out, table, &footnotes);
        put_list(out, NULL, footnotes_take(&footnotes));
    }
}
