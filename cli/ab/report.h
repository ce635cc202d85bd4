/* A whole measurement as one document. */
#pragma once

#include "cli/ab/measure.h"

#include <jansson.h>

/* Call after ab_conclude. Appends the document around `benchmarks`, an array that it takes over. */
void ab_report_json(const struct ab *ab, json_t *benchmarks, struct buffer *out);

/* Call after ab_conclude. Appends the gate's verdict, the table and the objects. */
void ab_report_markdown(const struct ab *ab, struct buffer *out);
