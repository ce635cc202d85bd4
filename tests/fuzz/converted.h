/* What every converter promises. */
#pragma once

#include "benchfmt/import/import.h"
#include "benchfmt/reader.h"
#include "tests/fuzz/fuzz.h"

static inline void count_result(void *count, const struct record *record)
{
    REQUIRE(record->kind != RECORD_PROBLEM);
    ++*(size_t *)count;
}

/* Each line that was written reads back, without complaint. Frees the import. */
static inline void check_converted(struct import *import)
{
    const char *text = buffer_text(&import->lines);
    size_t written = 0, read = 0;
    for (const char *at = text; (at = strchr(at, '\n')); at++)
        written++;
    struct error err;
    REQUIRE(benchfmt_parse(text, import->lines.size, count_result, &read, &err));
    REQUIRE(read == written);
    import_free(import);
}
