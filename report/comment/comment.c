/* Shares the room among the parts, and cuts each at the end of a line. */
#include "report/comment/comment.h"

#include "base/memory.h"
#include "report/format/formats.h"
#include "report/format/markdown.h"

#include <sys/param.h>

/* FRAME is enough for a part's fold and for its word on what was left out. */
enum { FRAME = 320, MOST_OPEN_NOTES = 5 };

struct document *comment_add(struct comment *comment, const char *what)
{
    struct comment_part *part = xcalloc(1, sizeof *part);
    *part = (struct comment_part){what, .document = {&format_markdown, .out = &part->text}};
    *ARRAY_PUSH(comment->parts, comment->count) = part;
    return &part->document;
}

struct document *comment_fold(struct comment *comment, const char *what, const char *format, ...)
{
    struct document *document = comment_add(comment, what);
    va_list args;
    va_start(args, format);
    comment->parts[comment->count - 1]->summary = xvprintf(format, args);
    va_end(args);
    return document;
}

void comment_add_notes(struct comment *comment, const struct notes *notes)
{
    size_t count = 0;
    for (size_t i = 0; i < notes->count; i++)
        count += !notes->items[i].warning;
    document_notes(count > MOST_OPEN_NOTES ? comment_fold(comment, "notes", "%zu notes", count)
                                           : comment_add(comment, "notes"),
                   notes);
}

/* What the open or the folded parts take if none of them may take more than `most`. */
static size_t taken(const struct comment *comment, bool folded, size_t most)
{
    size_t sum = 0;
    for (size_t i = 0; i < comment->count; i++)
        if ((comment->parts[i]->summary != NULL) == folded)
            sum += MIN(comment->parts[i]->text.size, most);
    return sum;
}

/* The most that each may take, so that short parts stay whole and long ones share the rest. */
static size_t share_of(const struct comment *comment, bool folded, size_t room)
{
    size_t low = 0, high = room;
    while (low < high) {
        size_t middle = (low + high + 1) / 2;
        if (taken(comment, folded, middle) <= room)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

static void put_part(const struct comment_part *part, size_t most, struct buffer *out)
{
    const char *text = part->text.data, *end = memrchr(text, '\n', MIN(part->text.size, most));
    size_t kept = end ? (size_t)(end + 1 - text) : 0, left_out = 0;
    for (const char *at = text + kept; *at; at++)
        left_out += *at != '\n' && at[1] == '\n';
    if (part->summary)
        buffer_printf(out, "<details><summary>%s</summary>\n\n", part->summary);
    buffer_append(out, text, kept);
    if (left_out)
        buffer_printf(out,
                      "\n*%zu more line%s of %s left out, to fit in a comment. `-format json` has "
                      "everything.*\n",
                      left_out, left_out == 1 ? "" : "s", part->what);
    buffer_puts(out, part->summary ? "\n</details>\n" : "");
}

void comment_finish(struct comment *comment, struct buffer *out)
{
    size_t room = COMMENT_LIMIT - FRAME * comment->count, start = out->size;
    size_t open = share_of(comment, false, room - MIN(taken(comment, true, room), room / 4));
    size_t folded = share_of(comment, true, room - taken(comment, false, open));
    for (size_t i = 0; i < comment->count; i++) {
        struct comment_part *part = comment->parts[i];
        if (part->text.size) {
            buffer_puts(out, out->size > start ? "\n" : "");
            put_part(part, part->summary ? folded : open, out);
        }
        buffer_free(&part->text);
        free(part->summary);
        free(part);
    }
    free(comment->parts);
    *comment = (struct comment){0};
}
