/* Escapes text for HTML. */
#include "report/html/markup.h"

#include "benchfmt/utf8.h"

enum { LONG_NAME = 90, LEVELS_KEPT = 2 };

static const char *replacement_for(uint32_t code)
{
    switch (code) {
    case '<':
        return "&lt;";
    case '>':
        return "&gt;";
    case '&':
        return "&amp;";
    case '"':
        return "&quot;";
    case '\t':
    case '\n':
        return NULL;
    default:
        return code == UTF8_INVALID || code < ' ' || (code >= 0x7f && code < 0xa0)
                   ? UTF8_REPLACEMENT
                   : NULL;
    }
}

void html_escape(struct buffer *out, const char *text)
{
    while (*text) {
        const char *start = text, *replacement = replacement_for(utf8_next(&text));
        if (replacement)
            buffer_puts(out, replacement);
        else
            buffer_append(out, start, (size_t)(text - start));
    }
}

void html_wrap(struct buffer *out, const char *before, const char *text, const char *after)
{
    if (!*text)
        return;
    buffer_puts(out, before);
    html_escape(out, text);
    buffer_puts(out, after);
}

/* Keeps that many levels of arguments. False if the brackets do not pair, as in "operator<". */
static bool fold_templates(const char *name, int levels, struct buffer *folded)
{
    int depth = 0;
    buffer_clear(folded);
    for (const char *at = name; *at && depth >= 0; at++) {
        depth -= *at == '>';
        if (depth <= levels)
            buffer_append(folded, at, 1);
        if (*at == '<' && depth++ == levels)
            buffer_puts(folded, "…");
    }
    return depth == 0;
}

void html_short_name(struct buffer *out, const char *name)
{
    struct buffer folded = {0};
    const char *shown = name;
    for (int levels = LEVELS_KEPT; levels >= 0 && utf8_length(shown) > LONG_NAME; levels--)
        shown = fold_templates(name, levels, &folded) ? buffer_text(&folded) : name;
    html_escape(out, shown);
    buffer_free(&folded);
}

void html_name(struct buffer *out, const char *name)
{
    buffer_puts(out, "<span class=\"name\" title=\"");
    html_escape(out, name);
    buffer_puts(out, "\">");
    html_short_name(out, name);
    buffer_puts(out, "</span>");
}
