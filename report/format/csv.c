/* A document's tables as CSV. Footnotes go aside, as lines such as "B6: text". */
#include "report/format/document.h"

#include <ctype.h>

static void put_escaped(struct buffer *out, const char *text)
{
    if (!strpbrk(text, ",\"\r\n") && !isspace((unsigned char)*text)) {
        buffer_puts(out, text);
        return;
    }
    buffer_puts(out, "\"");
    for (; *text; text++) {
        if (*text == '"')
            buffer_puts(out, "\"");
        buffer_append(out, text, 1);
    }
    buffer_puts(out, "\"");
}

struct sheet {
    struct document *document;
    size_t field; /* from 0; the latest that was begun */
};

static void put_field(struct sheet *sheet, size_t field, const char *text)
{
    for (; sheet->field < field; sheet->field++)
        buffer_puts(sheet->document->out, ",");
    put_escaped(sheet->document->out, text);
}

static void end_line(struct sheet *sheet)
{
    buffer_puts(sheet->document->out, "\n");
    sheet->document->lines++;
    sheet->field = 0;
}

/* As spreadsheets name columns: A to Z, then AA. */
static void put_letters(struct buffer *out, size_t field)
{
    if (field >= 26)
        put_letters(out, field / 26 - 1);
    buffer_printf(out, "%c", 'A' + (int)(field % 26));
}

/* Puts a column's one or two fields from `field` on, if there is a text, and steps past them. */
static void put_column(struct sheet *sheet, size_t *field, const struct report_column *column,
                       const char *text, const char *detail)
{
    if (text)
        put_field(sheet, *field, text);
    if (text && column->detail_title)
        put_field(sheet, *field + 1, detail ? detail : "");
    *field += column->detail_title ? 2 : 1;
}

static void put_titles(struct sheet *sheet, const struct report_table *table)
{
    const struct report_column *end = table->columns + table->column_count;
    for (size_t level = 0; level <= table->levels; level++) {
        size_t field = 0;
        for (const struct report_column *column = table->columns; column < end; column++) {
            if (level == table->levels)
                put_column(sheet, &field, column, column->title, column->detail_title);
            else
                put_column(sheet, &field, column,
                           column->starts_group ? column->group.items[level] : "", NULL);
        }
        end_line(sheet);
    }
}

static void put_table(struct document *document, struct report_table *table)
{
    struct sheet sheet = {document, 0};
    if (document->begun)
        end_line(&sheet);
    document->begun = true;
    for (size_t i = 0; i < table->caption.count; i++) {
        put_field(&sheet, 0, table->caption.items[i]);
        end_line(&sheet);
    }
    put_titles(&sheet, table);
    for (size_t row = 0, i = 0; row < table->row_count; row++) {
        for (size_t column = 0, field = 0; column < table->column_count; column++) {
            struct report_cell cell = {0};
            if (table_cell_is_at(table, i, row, column))
                cell = table->cells[i++];
            for (size_t note = 0; cell.notes && note < cell.notes->count; note++) {
                put_letters(document->aside, field);
                buffer_printf(document->aside, "%zu: %s\n", document->lines + 1,
                              cell.notes->items[note]);
            }
            put_column(&sheet, &field, &table->columns[column], cell.text, cell.detail);
        }
        end_line(&sheet);
    }
}

const struct report_format format_csv = {.name = "csv", .is_data = true, .table = put_table};
