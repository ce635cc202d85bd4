/* Escapes for each output format. */
#include "report/escape.h"

#include "benchfmt/utf8.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Whether the character at `at` could start emphasis, a link, a cell or the like. */
static bool is_markup(const char *text, const char *at, bool follows_word)
{
    switch (*at) {
    case '_':
        return !follows_word || !isalnum((unsigned char)at[1]);
    case ':':
        return at[1] == '/';
    case '.':
        return at - text >= 3 && strncasecmp(at - 3, "www", 3) == 0;
    default:
        return strchr("\\`*[]|~#!$", *at) != NULL;
    }
}

void markdown_escape(struct buffer *out, const char *text)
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

void markdown_list(struct buffer *out, const char *title, const struct strings *items)
{
    if (items->count && out->size)
        buffer_puts(out, "\n");
    if (items->count && title)
        buffer_printf(out, "**%s**\n", title);
    for (size_t i = 0; i < items->count; i++) {
        buffer_puts(out, "- ");
        markdown_escape(out, items->items[i]);
        buffer_puts(out, "\n");
    }
}

json_t *json_text(const char *text)
{
    char *valid = utf8_repair(text);
    json_t *string = json_string(valid);
    free(valid);
    return string;
}

void json_put_document(struct buffer *out, json_t *document)
{
    char *text = json_dumps(document, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    buffer_printf(out, "%s\n", text);
    free(text);
    json_decref(document);
}

void csv_escape(struct buffer *out, const char *text)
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
