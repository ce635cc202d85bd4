/* Reads Go's benchmark format, as text or as the events of `go test -json`. */
#pragma once

#include "benchfmt/result.h"

enum record_kind {
    RECORD_RESULT,  /* `result`, with units as written and only finite values */
    RECORD_CONFIG,  /* `key: value`; an empty value removes the key */
    RECORD_COMMENT, /* `# key: value` */
    RECORD_UNIT,    /* one pair of `Unit unit key=value` */
    RECORD_PROBLEM, /* `value` says why a line, or a value on it, was left out */
    RECORD_FAILURE, /* results are lost: `key` says whose, or is NULL; `value` why */
};

#define LINE_CUT_OFF "has a result line that was cut off"

/* All that it points to is gone when the handler returns. */
struct record {
    enum record_kind kind;
    size_t line;
    const struct result *result;
    const char *unit, *key, *value;
    bool unterminated;  /* the text ends in this line, which may have been cut */
    bool before_config; /* Go prints a package's config only once a benchmark has passed */
};

typedef void record_handler(void *context, const struct record *record);

enum { VALUES_LIMIT = 1000 }; /* on one line */

/* Calls the handler for each record, and skips other lines. Fails only as lines_parse does. */
bool benchfmt_parse(const char *data, size_t size, record_handler *handler, void *context,
                    struct error *err);

/* The same for a file, or for standard input if `path` is "-". */
bool benchfmt_read(const char *path, record_handler *handler, void *context, struct error *err);
