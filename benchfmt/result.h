/* One result line, and how it is written. */
#pragma once

#include "base/buffer.h"
#include "base/notes.h"
#include "benchfmt/gbench.h"

#include <stdint.h>

struct measurement {
    double value;
    char *unit;
    char *source;       /* how it was counted, such as "pmu user"; or NULL */
    const char *better; /* "lower" or "higher" if benchstat could not guess that; or NULL */
};

/* Starts zeroed. It owns its strings. */
struct result {
    char *name; /* as printed: with "Benchmark" and any "-N" */
    uint64_t iterations;
    struct measurement *values;
    size_t count;
    struct notes notes;
    struct gbench_run *gbench; /* if it was measured in a Google Benchmark suite */
};

/* Adds the unit, or replaces its value. A value that is not finite is left out. */
void result_set(struct result *result, const char *unit, double value);
/* Of a unit that was set. `source` is copied, and `better` is not; either may be NULL. */
void result_describe(struct result *result, const char *unit, const char *source,
                     const char *better);
/* False if the result lacks the unit. */
bool result_get(const struct result *result, const char *unit, double *value);
void result_free(struct result *result);

/* Appends the line and its newline, with the name padded to `name_width`. */
void result_format(const struct result *result, size_t name_width, struct buffer *out);
/* The same, with this many significant digits in place of six. */
void result_format_digits(const struct result *result, size_t name_width, int significant,
                          struct buffer *out);

/* Appends `key: value`, a config line, which splits benchstat's tables. */
void benchfmt_config(struct buffer *out, const char *key, const char *value);
/* Appends `# key: value`, which benchstat skips. Line breaks in the value become blanks. */
void benchfmt_comment(struct buffer *out, const char *key, const char *value);
