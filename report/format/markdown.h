/* Keeps users' text as text in Markdown. */
#pragma once

#include "report/format/document.h"

enum { LONGEST_NAME = 200 };

/* A copy with "…" for its middle if it has more than that many characters. The caller frees it. */
char *text_shorten(const char *text, size_t characters);

/* Appends text for a table cell or the middle of a line. A text that is very long is shortened. */
void markdown_escape(struct buffer *out, const char *text);
