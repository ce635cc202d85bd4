/* Documents in GitHub's Markdown, for a comment on a pull request. */
#include "report/format/markdown.h"

#include "base/memory.h"
#include "benchfmt/utf8.h"

#include <ctype.h>
#include <stdlib.h>

/* In bytes, once escaped: a line of a comment that is far longer would leave room for no other. */
enum { LONGEST_TEXT = 2500 };

/* Whether the character at `at` could start emphasis, a link, a cell or the like. */
static bool is_markup(const char *text, const char *at, bool follows_word)
{
    switch (*at) {
    case '_':
        return !follows_word || !isalnum((unsigned char)at[1]);
    case '~':
        return at > text || at[1];
    case ':':
        return at[1] == '/';
    case '.':
        return at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    default:
        return strchr("\\`*[]|#!$", *at) != NULL;
    }
}

static void escape(struct buffer *out, const char *text)
{
    char *valid = utf8_repair(text);
    for (const char *at = valid; *at; at++) {
        bool follows_word = at > valid && isalnum((unsigned char)at[-1]);
        if (strchr("<>&", *at))
            buffer_puts(out, *at == '<' ? "&lt;" : *at == '>' ? "&gt;" : "&amp;");
        else if (*at == '@' && !follows_word)
            buffer_puts(out, "@&#8288;"); /* a backslash does not stop a mention; a joiner does */
        else if (iscntrl((unsigned char)*at))
            buffer_puts(out, " ");
        else if (is_markup(valid, at, follows_word))
            buffer_printf(out, "\\%c", *at);
        else
            buffer_append(out, at, 1);
    }
    free(valid);
}

char *text_shorten(const char *text, size_t characters)
{
    size_t length = utf8_length(text);
    if (length <= characters)
        return xstrdup(text);
    const char *gap = text, *tail;
    for (size_t i = 0; i < characters / 2; i++)
        utf8_next(&gap);
    for (tail = gap; length > characters - 1; length--)
        utf8_next(&tail);
    return xprintf("%.*s…%s", (int)(gap - text), text, tail);
}

void markdown_escape(struct buffer *out, const char *text)
{
    struct buffer escaped = {0};
    for (size_t most = LONGEST_TEXT; most == LONGEST_TEXT || escaped.size > LONGEST_TEXT;
         most /= 2) {
        char *shorter = text_shorten(text, most);
        buffer_clear(&escaped);
        escape(&escaped, shorter);
        free(shorter);
    }
    buffer_puts(out, buffer_text(&escaped));
    buffer_free(&escaped);
}

/* Nothing at all for a text that is NULL or empty. */
static void put_between(struct buffer *out, const char *before, const char *text, const char *after)
{
    if (!text || !*text)
        return;
    buffer_puts(out, before);
    markdown_escape(out, text);
    buffer_puts(out, after);
}

static void put_heading(struct document *document, const char *text)
{
    put_between(document_block(document), "### ", text, "\n");
}

static void put_paragraph(struct document *document, const struct paragraph *paragraph)
{
    struct buffer *out = document_block(document);
    put_between(out, "**", paragraph->strong, "**");
    put_between(out, "", paragraph->text, "");
    buffer_puts(out, paragraph->strong || paragraph->text ? "\n" : "");
    for (size_t i = 0; i < paragraph->items.count; i++) {
        buffer_puts(out, "- ");
        put_between(out, "", paragraph->terms.count ? paragraph->terms.items[i] : NULL, ": ");
        markdown_escape(out, paragraph->items.items[i]);
        buffer_puts(out, "\n");
    }
}

static void put_titles(const struct report_table *table, struct buffer *out)
{
    for (size_t i = 0; i < table->column_count; i++) {
        char *title = table_single_title(table, i);
        buffer_puts(out, "| ");
        markdown_escape(out, title);
        buffer_puts(out, " ");
        free(title);
    }
    buffer_puts(out, "|\n|");
    for (size_t i = 0; i < table->column_count; i++)
        buffer_puts(out, table->columns[i].kind == COLUMN_TEXT ? ":--|" : "--:|");
    buffer_puts(out, "\n");
}

static void put_cell(const struct report_cell *cell, enum column_kind kind, struct buffer *out)
{
    put_between(out, cell->strong ? " **" : " ", cell->text, cell->strong ? "**" : "");
    put_between(out, kind == COLUMN_ESTIMATE ? " ± " : " (", cell->detail,
                kind == COLUMN_ESTIMATE ? "" : ")");
    put_between(out, " ", cell->marks, "");
}

static void put_table(struct document *document, struct report_table *table)
{
    document_list(document, "Config", &table->caption);
    struct buffer *out = document_block(document);
    table_mark_footnotes(table);
    put_titles(table, out);
    for (size_t row = 0, i = 0; row < table->row_count; row++) {
        for (size_t column = 0; column < table->column_count; column++) {
            buffer_puts(out, column ? " |" : "|");
            if (table_cell_is_at(table, i, row, column))
                put_cell(&table->cells[i++], table->columns[column].kind, out);
        }
        buffer_puts(out, " |\n");
    }
    document_list(document, NULL, &table->footnotes);
}

const struct report_format format_markdown = {
    .name = "markdown",
    .stands_alone = true,
    .heading = put_heading,
    .paragraph = put_paragraph,
    .table = put_table,
};
