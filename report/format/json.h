/* What the reports share in JSON, which is made from the results and not from a document. */
#pragma once

#include "base/buffer.h"
#include "base/notes.h"

#include <jansson.h>

/* A new string from any bytes. Those that are not UTF-8 become U+FFFD. */
json_t *json_text(const char *text);
/* A new array of them. */
json_t *json_texts(const struct strings *texts);
/* A new number, or null if it is not finite. */
json_t *json_figure(double value);

/* Takes the value over. The key may be any bytes. */
void json_set(json_t *object, const char *key, json_t *value);

/* Gives the object the arrays "notes" and "warnings", and returns it. */
json_t *json_with_notes(json_t *object, const struct notes *notes);

/* Appends a whole document as `-format json` prints it, and releases it. */
void json_put_document(struct buffer *out, json_t *document);
