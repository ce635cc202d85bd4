/* Lays out a search through commits. */
#pragma once

#include "analysis/bisect/bisection.h"
#include "report/format/document.h"

#include <jansson.h>

/* Appends a line or two on the latest step. */
void bisect_step_text(const struct bisection *bisection, struct buffer *out);
/* What was found, after bisection_conclude. */
void bisect_describe(const struct bisection *bisection, struct document *document);
/* Adds "commit", if one was found, and "bisect" to the document of `explain`. */
void bisect_json(const struct bisection *bisection, json_t *object);
