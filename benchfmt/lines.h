/* The lines of a text, one at a time, so that a large file is never whole in memory. */
#pragma once

#include "base/buffer.h"

#define LINE_LIMIT ((size_t)16 << 20)
#define TEXT_LIMIT ((size_t)2 << 30)

/* `text` has no line end or byte order mark, and the handler may change it. Counts from 1. */
typedef bool line_handler(void *context, char *text, size_t number, struct error *err);

/*
 * Calls the handler for each line, until it fails. LF, CRLF, CR and the end of the text all end a
 * line. A line that holds a NUL is not text and is passed over. UTF-16 is an error.
 */
bool lines_parse(const char *data, size_t size, line_handler *handler, void *context,
                 struct error *err);

/* The same for a text that comes in pieces. Starts zeroed but for the handler and the context. */
struct line_splitter {
    line_handler *handler;
    void *context;
    bool unterminated; /* the handler has the last line, and no line end follows it */
    struct buffer line;
    size_t number, total;
    bool after_cr;
};

bool lines_feed(struct line_splitter *splitter, const char *data, size_t size, struct error *err);
/* If `ok`, ends the last line. Frees the splitter, and returns whether all went well. */
bool lines_finish(struct line_splitter *splitter, bool ok, struct error *err);
/* Feeds a file, or standard input if `path` is "-", and finishes. Errors name the file. */
bool lines_read(struct line_splitter *splitter, const char *path, struct error *err);

/* What a message calls `path`. */
const char *input_name(const char *path);

/* Fails if the text starts with the byte order mark of UTF-16. */
bool check_not_utf16(const char *data, size_t size, struct error *err);
