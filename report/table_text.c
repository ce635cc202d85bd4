/* Tables as aligned text. */
#include "report/grid.h"
#include "report/table_format.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A column takes centre, range and notes; all but the first also change, test and notes. */
enum { SUMMARY_WIDTH = 3, CHANGE_WIDTH = 3 };

struct page {
    const struct table *table;
    struct grid grid;
    struct footnotes footnotes;
};

/* Where a column of the table starts in the grid. */
static size_t start_of(size_t column)
{
    return 1 + column * SUMMARY_WIDTH + (column ? column - 1 : 0) * CHANGE_WIDTH;
}

static struct place heading_at(size_t start, size_t span)
{
    return (struct place){start, span, ALIGN_CENTER, " │ ", .stretches = true};
}

static void end_heading(struct page *page)
{
    struct place edge = {.column = start_of(page->table->column_count), .margin = " │"};
    grid_add(&page->grid, edge, "%s", "");
    grid_end_row(&page->grid);
}

static bool agree_down_to(const struct projection *columns, size_t level, const struct atom *a,
                          const struct atom *b)
{
    for (size_t i = 0; i <= level; i++)
        if (strcmp(tuple_value(a, &columns->fields[i]), tuple_value(b, &columns->fields[i])) != 0)
            return false;
    return true;
}

static void put_headings(struct page *page, const struct projection *fields)
{
    const struct table_column *columns = page->table->columns;
    size_t count = page->table->column_count;
    for (size_t level = 0; level < fields->count; level++) {
        for (size_t first = 0, end = 0; first < count; first = end) {
            while (end < count &&
                   agree_down_to(fields, level, columns[first].tuple, columns[end].tuple))
                end++;
            grid_add(&page->grid, heading_at(start_of(first), start_of(end) - start_of(first)),
                     "%s", tuple_value(columns[first].tuple, &fields->fields[level]));
        }
        end_heading(page);
    }
    for (size_t i = 0; i < count; i++) {
        grid_add(&page->grid, heading_at(start_of(i), SUMMARY_WIDTH), "%s", page->table->unit);
        if (i > 0)
            grid_add(&page->grid, (struct place){.span = CHANGE_WIDTH, .margin = "  "}, "vs base");
    }
    end_heading(page);
}

static void put_marks(struct page *page, size_t column, const struct strings *notes)
{
    if (notes->count)
        grid_add(&page->grid, (struct place){.column = column}, "%s",
                 footnotes_mark(&page->footnotes, notes));
}

static void put_right(struct page *page, size_t column, struct number_text number)
{
    grid_add(&page->grid, (struct place){.column = column, .align = ALIGN_RIGHT}, "%s",
             number.text);
}

static void put_row(struct page *page, const struct projection *rows, const struct table_row *row)
{
    char *label = tuple_label(rows, row->tuple);
    grid_add(&page->grid, GRID_LEFT, "%s", label);
    free(label);
    struct scale scale = row_scale(page->table, row);
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        size_t start = start_of(cell->column);
        put_right(page, start, scaled(cell->summary.center, scale));
        grid_add(&page->grid, (struct place){.align = ALIGN_RIGHT, .margin = " ± "}, "%s",
                 cell_range(cell).text);
        put_marks(page, 0, &cell->notes);
        if (cell->base) {
            put_right(page, start + SUMMARY_WIDTH, cell_change(cell));
            grid_add(&page->grid, GRID_LEFT, "(%s)", cell_test(cell).text);
            put_marks(page, 0, &cell->change_notes);
        }
    }
    grid_end_row(&page->grid);
}

static void put_geomeans(struct page *page)
{
    grid_add(&page->grid, GRID_LEFT, "geomean");
    for (size_t i = 0; i < page->table->column_count; i++) {
        const struct table_column *column = &page->table->columns[i];
        if (!isnan(column->geomean))
            put_right(page, start_of(i), scaled_in_unit(column->geomean, page->table->unit));
        struct place change = {.column = start_of(i) + SUMMARY_WIDTH,
                               .align = isnan(column->ratio) ? ALIGN_LEFT : ALIGN_RIGHT};
        if (i > 0)
            grid_add(&page->grid, change, "%s", column_change(column).text);
        put_marks(page, start_of(i + 1) - 1, &column->notes);
    }
}

static void put_lines(struct strings lines, struct buffer *out)
{
    for (size_t i = 0; i < lines.count; i++)
        buffer_printf(out, "%s\n", lines.items[i]);
    strings_free(&lines);
}

void tables_text(const struct tables *tables, struct buffer *out)
{
    for (size_t i = 0; i < tables->count; i++) {
        struct page page = {.table = &tables->items[i]};
        buffer_puts(out, i ? "\n" : "");
        put_lines(table_heading(tables, i), out);
        put_headings(&page, &tables->samples->columns);
        for (size_t row = 0; row < page.table->row_count; row++)
            put_row(&page, &tables->samples->rows, &page.table->rows[row]);
        if (page.table->row_count > 1)
            put_geomeans(&page);
        grid_flush(&page.grid, out);
        put_lines(footnotes_take(&page.footnotes), out);
    }
}
