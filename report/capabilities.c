/* A list for each section of the doctor's, and tables of events and of known answers. */
#include "report/capabilities.h"

#include "base/memory.h"
#include "report/format/formats.h"

#include <math.h>

enum { NAME_WIDTH = 17, FINDING_WIDTH = 80 };

/* The name, and beside it the finding, folded at blanks. */
static void add_folded(struct paragraph *section, const char *name, const char *text)
{
    for (; *text; name = "") {
        const char *blank =
            strlen(text) > FINDING_WIDTH ? memrchr(text, ' ', FINDING_WIDTH + 1) : NULL;
        size_t length = blank ? (size_t)(blank - text) : strlen(text);
        strings_adopt(&section->terms, xprintf("%-*s", NAME_WIDTH, name));
        strings_adopt(&section->items, xstrndup(text, length));
        text += length + (blank != NULL);
    }
}

void capabilities_text(const struct capabilities *all, struct buffer *out)
{
    struct document document = {&format_text, .out = out};
    for (size_t i = 0; i < all->count;) {
        struct paragraph section = {.text = all->items[i].section};
        for (; i < all->count && all->items[i].section == section.text; i++)
            add_folded(&section, all->items[i].name, all->items[i].finding);
        document_paragraph(&document, &section);
        strings_free(&section.terms);
        strings_free(&section.items);
    }
}

void event_catalog_text(const struct event_catalog *catalog, struct buffer *out)
{
    static const char *const titles[] = {"EVENT", "OPENS", "SOURCE", "DESCRIPTION"};
    struct report_table table = {.at_margin = true};
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        table_add_column(&table, COLUMN_TEXT, "%s", titles[i]);
    for (size_t i = 0; i < catalog->count; i++) {
        const struct catalog_entry *entry = &catalog->items[i];
        table_add_cell(&table, "%s", entry->name);
        table_add_cell(&table, "%s", entry->opens ? "yes" : "no");
        table_add_cell(&table, "%s", entry->source);
        table_add_cell(&table, "%s", entry->description);
        table_end_row(&table);
    }
    document_table(&(struct document){&format_text, .out = out}, &table);
}

static void add_answer(struct report_table *table, const struct known_answer *answer)
{
    static const char *const verdicts[CHECK_VERDICTS] = {"ok", "MISMATCH", "not measured"};
    table_add_cell(table, "%s", answer->loop);
    table_add_cell(table, "%s", answer->unit);
    table_add_cell(table, "%.*s", (int)strcspn(answer->source, " "), answer->source);
    if (isnan(answer->least))
        table->next_column++;
    else
        table_add_cell(table, "%.0f to %.0f", answer->least, answer->most);
    if (isnan(answer->measured))
        table->next_column++;
    else
        table_add_cell(table, "%.1f", answer->measured);
    table_add_cell(table, "%s", verdicts[known_answer_verdict(answer)]);
    table_end_row(table);
}

void verification_text(const struct verification *all, struct buffer *out)
{
    struct report_table table = {.at_margin = true};
    table_add_column(&table, COLUMN_TEXT, "LOOP");
    table_add_column(&table, COLUMN_TEXT, "UNIT");
    table_add_column(&table, COLUMN_TEXT, "SOURCE");
    table_add_column(&table, COLUMN_NUMBER, "EXPECTED");
    table_add_column(&table, COLUMN_NUMBER, "MEASURED");
    table_add_column(&table, COLUMN_TEXT, "VERDICT");
    for (size_t i = 0; i < all->count; i++)
        add_answer(&table, &all->items[i]);
    document_table(&(struct document){&format_text, .out = out}, &table);
    buffer_printf(out, "\n%s: %zu ok, %zu wrong, %zu not measured\n",
                  verification_passes(all) ? "PASS" : "FAIL", verification_count(all, CHECK_AGREES),
                  verification_count(all, CHECK_MISMATCH),
                  verification_count(all, CHECK_NOT_MEASURED));
}
