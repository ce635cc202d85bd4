/* Tables as CSV. */
#include "report/escape.h"
#include "report/table_format.h"

#include <math.h>
#include <stdlib.h>

/* A column takes centre and range; all but the first also change and test. */
enum { SUMMARY_WIDTH = 2, CHANGE_WIDTH = 2 };

struct sheet {
    struct buffer *out, *notes;
    size_t line;  /* from 1 */
    size_t field; /* from 0; the latest that was begun */
};

static size_t start_of(size_t column)
{
    return 1 + column * SUMMARY_WIDTH + (column ? column - 1 : 0) * CHANGE_WIDTH;
}

static void put_field(struct sheet *sheet, size_t field, const char *text)
{
    for (; sheet->field < field; sheet->field++)
        buffer_puts(sheet->out, ",");
    csv_escape(sheet->out, text);
}

static void end_line(struct sheet *sheet, size_t fields)
{
    put_field(sheet, fields - 1, "");
    buffer_puts(sheet->out, "\n");
    sheet->line++;
    sheet->field = 0;
}

/* As spreadsheets name columns: A to Z, then AA. */
static void put_letters(struct buffer *out, size_t field)
{
    if (field >= 26)
        put_letters(out, field / 26 - 1);
    buffer_printf(out, "%c", 'A' + (int)(field % 26));
}

static void put_notes(struct sheet *sheet, size_t field, const struct strings *notes)
{
    for (size_t i = 0; i < notes->count; i++) {
        put_letters(sheet->notes, field);
        buffer_printf(sheet->notes, "%zu: %s\n", sheet->line, notes->items[i]);
    }
}

static void put_headings(struct sheet *sheet, const struct table *table,
                         const struct projection *columns)
{
    for (size_t level = 0; level < columns->count; level++) {
        for (size_t i = 0; i < table->column_count; i++)
            put_field(sheet, start_of(i),
                      tuple_value(table->columns[i].tuple, &columns->fields[level]));
        end_line(sheet, start_of(table->column_count));
    }
    for (size_t i = 0; i < table->column_count; i++) {
        const char *titles[] = {table->unit, "CI", "vs base", "P"};
        for (size_t field = start_of(i); field < start_of(i + 1); field++)
            put_field(sheet, field, titles[field - start_of(i)]);
    }
    end_line(sheet, 1);
}

static void put_row(struct sheet *sheet, const struct projection *rows, const struct table_row *row)
{
    char *label = tuple_label(rows, row->tuple);
    put_field(sheet, 0, label);
    free(label);
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        size_t start = start_of(cell->column);
        put_field(sheet, start, shortest(cell->summary.center).text);
        put_field(sheet, start + 1, cell_range(cell).text);
        put_notes(sheet, start, &cell->notes);
        if (cell->base) {
            put_field(sheet, start + SUMMARY_WIDTH, cell_change(cell).text);
            put_field(sheet, start + SUMMARY_WIDTH + 1, cell_test(cell).text);
            put_notes(sheet, start + SUMMARY_WIDTH, &cell->change_notes);
        }
    }
    end_line(sheet, 1);
}

static void put_geomeans(struct sheet *sheet, const struct table *table)
{
    put_field(sheet, 0, "geomean");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct table_column *column = &table->columns[i];
        if (!isnan(column->geomean))
            put_field(sheet, start_of(i), shortest(column->geomean).text);
        if (i > 0)
            put_field(sheet, start_of(i) + SUMMARY_WIDTH, column_change(column).text);
        put_notes(sheet, start_of(i), &column->notes);
    }
    end_line(sheet, start_of(table->column_count));
}

void tables_csv(const struct tables *tables, struct buffer *out, struct buffer *notes)
{
    struct sheet sheet = {.out = out, .notes = notes, .line = 1};
    for (size_t i = 0; i < tables->count; i++) {
        const struct table *table = &tables->items[i];
        if (i > 0)
            end_line(&sheet, 1);
        struct strings heading = table_heading(tables, i);
        for (size_t line = 0; line < heading.count; line++) {
            put_field(&sheet, 0, heading.items[line]);
            end_line(&sheet, 1);
        }
        strings_free(&heading);
        put_headings(&sheet, table, &tables->samples->columns);
        for (size_t row = 0; row < table->row_count; row++)
            put_row(&sheet, &tables->samples->rows, &table->rows[row]);
        put_geomeans(&sheet, table);
    }
}
