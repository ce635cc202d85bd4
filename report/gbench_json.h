/* Results in the JSON of Google Benchmark 1.7. */
#pragma once

#include "analysis/complexity.h"
#include "benchfmt/result.h"

#include <jansson.h>

/* A new object. */
json_t *gbench_json_context(const struct gbench_context *context, const char *executable);

/* New entries for one repetition. cperf's own units stand as counters. */
json_t *gbench_json_run(const struct gbench_case *gbench, const struct result *result);
json_t *gbench_json_void(const struct gbench_case *gbench, bool is_error, const char *message);

/* Appends a case's entries, numbered, and their aggregates if two or more have times. */
void gbench_json_add_case(json_t *entries, const struct gbench_case *gbench, json_t *runs,
                          size_t repetitions, bool aggregates_only);
/* Appends NAME_BigO and NAME_RMS for the family of this case, in ns whatever its unit. */
void gbench_json_add_fit(json_t *entries, const struct gbench_case *gbench, size_t repetitions,
                         const struct complexity *fit);

/* Appends the whole document. */
void gbench_json_put(struct buffer *out, json_t *context, json_t *entries);
