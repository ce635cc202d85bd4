/* Reports the executables and libraries in which two sides differ, and those that they share. */
#pragma once

#include "cli/ab/measure.h"

#include <jansson.h>

/* Appends a list, or nothing under -col. If the sides differ in nothing, a note says so too. */
void objects_text(const struct ab *ab, bool markdown, struct buffer *out);

/* A new object: "old", "new" and "both", each a list of {"path", "build_id"}. It notes the same. */
json_t *objects_json(const struct ab *ab);
