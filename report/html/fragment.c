/* Documents as HTML, to stand in the body of a page. */
#include "report/format/document.h"
#include "report/html/markup.h"

#include <stdlib.h>

static void put_heading(struct document *document, const char *text)
{
    html_wrap(document->out, "<h3>", text, "</h3>\n");
}

static void put_paragraph(struct document *document, const struct paragraph *paragraph)
{
    struct buffer *out = document->out;
    bool has_sentence = paragraph->strong || paragraph->text;
    buffer_puts(out, has_sentence ? "<p>" : "");
    html_wrap(out, "<strong>", paragraph->strong ? paragraph->strong : "", "</strong>");
    html_escape(out, paragraph->text ? paragraph->text : "");
    buffer_puts(out, has_sentence ? "</p>\n" : "");
    buffer_puts(out, paragraph->items.count ? "<ul>\n" : "");
    for (size_t i = 0; i < paragraph->items.count; i++) {
        buffer_puts(out, "<li>");
        html_wrap(out, "", paragraph->terms.count ? paragraph->terms.items[i] : "", ": ");
        html_escape(out, paragraph->items.items[i]);
        buffer_puts(out, "</li>\n");
    }
    buffer_puts(out, paragraph->items.count ? "</ul>\n" : "");
}

static void put_cell(const struct report_cell *cell, enum column_kind kind, struct buffer *out)
{
    html_wrap(out, cell->strong ? "<strong>" : "", cell->text, cell->strong ? "</strong>" : "");
    if (cell->detail)
        html_wrap(out, kind == COLUMN_ESTIMATE ? " ± " : " (", cell->detail,
                  kind == COLUMN_ESTIMATE ? "" : ")");
    if (cell->marks)
        html_wrap(out, " ", cell->marks, "");
}

static const char *class_of(const struct report_column *column)
{
    return column->kind == COLUMN_TEXT ? "" : " class=\"number\"";
}

static void put_table(struct document *document, struct report_table *table)
{
    struct buffer *out = document->out;
    document_list(document, "Config", &table->caption);
    table_mark_footnotes(table);
    buffer_puts(out, "<table><thead><tr>");
    for (size_t i = 0; i < table->column_count; i++) {
        char *title = table_single_title(table, i);
        buffer_printf(out, "<th%s>", class_of(&table->columns[i]));
        html_escape(out, title);
        buffer_puts(out, "</th>");
        free(title);
    }
    buffer_puts(out, "</tr></thead>\n");
    for (size_t row = 0, i = 0; row < table->row_count; row++) {
        buffer_puts(out, "<tr>");
        for (size_t column = 0; column < table->column_count; column++) {
            buffer_printf(out, "<td%s>", class_of(&table->columns[column]));
            if (table_cell_is_at(table, i, row, column))
                put_cell(&table->cells[i++], table->columns[column].kind, out);
            buffer_puts(out, "</td>");
        }
        buffer_puts(out, "</tr>\n");
    }
    buffer_puts(out, "</table>\n");
    document_list(document, NULL, &table->footnotes);
}

const struct report_format format_html = {
    .name = "html",
    .stands_alone = true,
    .heading = put_heading,
    .paragraph = put_paragraph,
    .table = put_table,
};
