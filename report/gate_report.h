/* The gate's verdict, with each failure or else each doubt. A gate without limits has none. */
#pragma once

#include "analysis/compare/gate.h"
#include "report/format/document.h"

#include <jansson.h>

void gate_describe(const struct gate *gate, struct document *document);
/* The same, with these in place of its failures or doubts. */
void gate_describe_with(const struct gate *gate, const struct strings *reasons,
                        struct document *document);
/* The same as text, for standard error. */
void gate_text(const struct gate *gate, struct buffer *out);
/* A new object, or NULL. */
json_t *gate_json(const struct gate *gate);
