/* Hands each block of a document to its format. */
#include "report/format/document.h"

void document_heading(struct document *document, const char *text)
{
    if (!document->format->is_data)
        document->format->heading(document, text);
}

void document_paragraph(struct document *document, const struct paragraph *paragraph)
{
    if (!document->format->is_data)
        document->format->paragraph(document, paragraph);
}

void document_list(struct document *document, const char *title, const struct strings *items)
{
    const char *shown = document->format->stands_alone ? title : NULL;
    if (items->count)
        document_paragraph(document, &(struct paragraph){shown, .items = *items});
}

void document_table(struct document *document, struct report_table *table)
{
    document->format->table(document, table);
    table_free(table);
}

static void list_notes(struct document *document, const struct notes *notes, bool warnings)
{
    struct strings texts = {0};
    for (size_t i = 0; i < notes->count && document->format->stands_alone; i++)
        if (notes->items[i].warning == warnings)
            strings_add(&texts, notes->items[i].text);
    document_list(document, warnings ? "Warnings" : "Notes", &texts);
    strings_free(&texts);
}

void document_warnings(struct document *document, const struct notes *notes)
{
    list_notes(document, notes, true);
}

void document_notes(struct document *document, const struct notes *notes)
{
    list_notes(document, notes, false);
}

struct buffer *document_block(struct document *document)
{
    buffer_puts(document->out, document->begun ? "\n" : "");
    document->begun = true;
    return document->out;
}
