/* Keeps and writes config lines and comments. */
#include "benchfmt/header.h"

#include "base/memory.h"
#include "benchfmt/result.h"

static void set(struct header *header, const char *key, const char *value, bool comment)
{
    if (!value)
        return;
    size_t at = 0;
    while (at < header->count && strcmp(header->lines[at].key, key) != 0)
        at++;
    if (at == header->count)
        *ARRAY_PUSH(header->lines, header->count) =
            (struct header_line){.key = xstrdup(key), .comment = comment};
    free(header->lines[at].value);
    header->lines[at].value = xstrdup(value);
}

void header_config(struct header *header, const char *key, const char *value)
{
    set(header, key, value, false);
}

void header_comment(struct header *header, const char *key, const char *value)
{
    set(header, key, value, true);
}

void header_free(struct header *header)
{
    for (size_t i = 0; i < header->count; i++) {
        free(header->lines[i].key);
        free(header->lines[i].value);
    }
    free(header->lines);
    *header = (struct header){0};
}

void header_format(const struct header *header, bool comments, struct buffer *out)
{
    for (size_t i = 0; i < header->count; i++) {
        const struct header_line *line = &header->lines[i];
        if (!line->comment || comments)
            (line->comment ? benchfmt_comment : benchfmt_config)(out, line->key, line->value);
    }
}
