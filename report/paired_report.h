/* Paired comparisons as text, Markdown and JSON, and before the gate. */
#pragma once

#include "analysis/compare/gate.h"
#include "analysis/compare/paired.h"

#include <jansson.h>

/* "Sum/n=1000", for the caller to free. `with_cpu` adds the "-N". */
char *comparison_name(const struct comparison *comparison, bool with_cpu);

/* Why one whose status is not COMPARED has no figures, for the caller to free. */
char *comparison_excuse(const struct comparison *comparison);

/* "better", "worse", "no change found"; "higher" or "lower" if neither is known to be better. */
const char *paired_unit_verdict(const struct paired_unit *unit);

/* "Sum/n=1000   gcc -O2 -> gcc -O3" and a newline. `with_cpu` adds the "-N". */
void comparison_heading(const struct comparison *comparison, bool with_cpu, struct buffer *out);

/* The lines under the heading: a table of the units, or why there is none. */
void comparison_text(const struct comparison *comparison, double alpha, struct buffer *out);

/* One table of them all. */
void comparisons_markdown(const struct comparison *comparisons, size_t count, double alpha,
                          bool with_cpu, struct buffer *out);

/* A new object: name, cpu, old, new, status, pairs and units. */
json_t *comparison_json(const struct comparison *comparison);

void comparison_judge(const struct comparison *comparison, bool with_cpu, struct gate *gate);
