/* Keeps users' text as text in Markdown, JSON and CSV. */
#pragma once

#include "base/buffer.h"

#include <jansson.h>

/* Appends text for a table cell or the middle of a line, in GitHub's Markdown. */
void markdown_escape(struct buffer *out, const char *text);

/* Appends a list of texts under a title, which may be NULL, as a block of its own; or nothing. */
void markdown_list(struct buffer *out, const char *title, const struct strings *items);

/* A new JSON string from any bytes. Those that are not UTF-8 become U+FFFD. */
json_t *json_text(const char *text);

/* Appends a whole document as `-format json` prints it, and releases it. */
void json_put_document(struct buffer *out, json_t *document);

/* Appends one field, in quotes if it needs them. */
void csv_escape(struct buffer *out, const char *text);
