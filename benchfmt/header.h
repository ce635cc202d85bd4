/* The lines that open a file of results. */
#pragma once

#include "base/buffer.h"

/* Starts zeroed, and owns its strings. */
struct header {
    struct header_line {
        char *key, *value;
        bool comment; /* `# key: value`, which benchstat skips; else it splits benchstat's tables */
    } * lines;
    size_t count;
};

/* Each adds a line, or replaces the value of its key. A NULL value does neither. */
void header_config(struct header *header, const char *key, const char *value);
void header_comment(struct header *header, const char *key, const char *value);
void header_free(struct header *header);

/* Appends the config lines and, if `comments`, the others. */
void header_format(const struct header *header, bool comments, struct buffer *out);
