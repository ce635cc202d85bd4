/* Scans bare words, quoted words, regexps and operators. */
#include "analysis/compare/query.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define OPERATORS "():@,"

bool query_expected(const struct query *query, const char *what, struct error *err)
{
    if (!*query->start)
        return error_set(err, "expected %s at the end", what);
    return error_set(err, "expected %s at '%s'", what, query->start);
}

/* `at` follows a backslash. Returns what follows the escape, or NULL if there is no such escape. */
static const char *unescape(const char *at, struct buffer *word)
{
    static const char letters[] = "\\\"nrt", meanings[] = "\\\"\n\r\t";
    if (at[0] == 'x' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
        char byte = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
        buffer_append(word, &byte, 1);
        return at + 3;
    }
    const char *letter = *at ? strchr(letters, *at) : NULL;
    if (letter)
        buffer_append(word, &meanings[letter - letters], 1);
    return letter ? at + 1 : NULL;
}

static bool scan_quoted(struct query *query, struct error *err)
{
    const char *at = query->start + 1;
    while (*at != '"') {
        if (!*at)
            return query_expected(query, "a closing quote for the word", err);
        if (*at != '\\')
            buffer_append(&query->word, at++, 1);
        else if (!(at = unescape(at + 1, &query->word)))
            return query_expected(query, "only the escapes \\\\ \\\" \\n \\r \\t and \\xNN", err);
    }
    query->token = QUERY_WORD;
    query->rest = at + 1;
    return true;
}

/* A slash does not end the regexp within brackets or parentheses, or after a backslash. */
static bool scan_regexp(struct query *query, struct error *err)
{
    const char *at = query->start + 1;
    bool in_class = false;
    for (int depth = 0; *at != '/' || in_class || depth > 0; at++) {
        if (!*at)
            return query_expected(query, "a closing slash for the regexp", err);
        if (*at == '\\' && at[1])
            at++;
        else if (*at == '[' || *at == ']')
            in_class = *at == '[';
        else if (!in_class)
            depth += (*at == '(') - (*at == ')');
    }
    if (!strchr(BLANKS OPERATORS "-*", at[1]))
        return query_expected(query, "a regexp with its own slashes written as \\/", err);
    buffer_append(&query->word, query->start + 1, (size_t)(at - query->start - 1));
    query->token = QUERY_REGEXP;
    query->rest = at + 1;
    return true;
}

static bool scan(struct query *query, bool is_value, struct error *err)
{
    const char *at = query->start = query->rest + strspn(query->rest, BLANKS);
    buffer_clear(&query->word);
    if (*at == '"')
        return scan_quoted(query, err);
    if (*at == '/' && is_value)
        return scan_regexp(query, err);
    if (!*at || strchr(OPERATORS "-*", *at)) {
        query->token = (unsigned char)*at;
        query->rest = at + (*at != '\0');
        return true;
    }
    query->rest = at + strcspn(at, BLANKS OPERATORS);
    buffer_append(&query->word, at, (size_t)(query->rest - at));
    const char *word = query->word.data;
    query->token = !strcmp(word, "AND") ? QUERY_AND : !strcmp(word, "OR") ? QUERY_OR : QUERY_WORD;
    return true;
}

bool query_next(struct query *query, struct error *err)
{
    return scan(query, false, err);
}

bool query_next_value(struct query *query, struct error *err)
{
    return scan(query, true, err);
}
