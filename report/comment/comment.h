/* A comment on a pull request: parts in Markdown, which are cut so that the whole always fits. */
#pragma once

#include "report/format/document.h"

/* GitHub takes 65,536 characters. This is in bytes, and leaves room for a script's own lines. */
enum { COMMENT_LIMIT = 64000 };

/* Starts zeroed. */
struct comment {
    struct comment_part {
        const char *what; /* static, for "12 more lines of ... are left out" */
        char *summary;    /* NULL unless it is folded away */
        struct buffer text;
        struct document document;
    } * *parts;
    size_t count;
};

/* Each adds a part, and gives the document to write it to. A part that stays empty is not shown. */
struct document *comment_add(struct comment *comment, const char *what);
struct document *comment_fold(struct comment *comment, const char *what, const char *format, ...)
    PRINTF_LIKE(3);

/* Adds the notes that are no warnings, folded if they are many. */
void comment_add_notes(struct comment *comment, const struct notes *notes);

/* Appends the whole, and frees the comment. Open parts may take three quarters of the room, or
 * more. */
void comment_finish(struct comment *comment, struct buffer *out);
