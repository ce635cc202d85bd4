/* Builds the description of a table. */
#include "report/format/table.h"

#include "base/hash.h"
#include "base/memory.h"

struct report_column *table_add_column(struct report_table *table, enum column_kind kind,
                                       const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct report_column *column = ARRAY_PUSH(table->columns, table->column_count);
    *column = (struct report_column){.kind = kind, .title = xvprintf(format, args)};
    va_end(args);
    return column;
}

struct report_cell *table_add_cell(struct report_table *table, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    struct report_cell *cell = ARRAY_PUSH(table->cells, table->cell_count);
    *cell = (struct report_cell){table->row_count, table->next_column++,
                                 .text = xvprintf(format, args)};
    va_end(args);
    return cell;
}

void table_end_row(struct report_table *table)
{
    table->row_count++;
    table->next_column = 0;
}

void table_free(struct report_table *table)
{
    for (size_t i = 0; i < table->column_count; i++) {
        free(table->columns[i].title);
        strings_free(&table->columns[i].group);
    }
    for (size_t i = 0; i < table->cell_count; i++) {
        free(table->cells[i].text);
        free(table->cells[i].detail);
        free(table->cells[i].marks);
    }
    free(table->columns);
    free(table->cells);
    strings_free(&table->caption);
    strings_free(&table->footnotes);
    *table = (struct report_table){0};
}

static void put_superscript(struct buffer *out, size_t number)
{
    static const char *const digits[] = {"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"};
    if (number >= 10)
        put_superscript(out, number / 10);
    buffer_puts(out, digits[number % 10]);
}

static size_t footnote_number(struct report_table *table, struct hash *numbers, const char *text)
{
    size_t *number = hash_get(numbers, text, strlen(text), sizeof *number);
    if (!*number) {
        struct buffer line = {0};
        put_superscript(&line, *number = table->footnotes.count + 1);
        buffer_printf(&line, " %s", text);
        strings_adopt(&table->footnotes, buffer_take(&line));
    }
    return *number;
}

void table_mark_footnotes(struct report_table *table)
{
    struct hash numbers = {0};
    struct buffer marks = {0};
    for (size_t i = 0; i < table->cell_count; i++) {
        const struct strings *notes = table->cells[i].notes;
        for (size_t note = 0; notes && note < notes->count; note++) {
            buffer_puts(&marks, note ? " " : "");
            put_superscript(&marks, footnote_number(table, &numbers, notes->items[note]));
        }
        table->cells[i].marks = marks.size ? xstrdup(marks.data) : NULL;
        buffer_clear(&marks);
    }
    buffer_free(&marks);
    hash_free(&numbers);
}

char *table_single_title(const struct report_table *table, size_t column)
{
    const struct report_column *own = &table->columns[column];
    if (!own->starts_group)
        return xstrdup(column == 0 && table_has_groups(table) ? own[1].title : own->title);
    struct buffer title = {0};
    for (size_t i = 0; i < own->group.count; i++)
        buffer_printf(&title, "%s%s", title.size && *own->group.items[i] ? " " : "",
                      own->group.items[i]);
    return buffer_take(&title);
}
