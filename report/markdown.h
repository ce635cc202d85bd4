/* Keeps users' text as text in Markdown. */
#pragma once

#include "report/document.h"

/* Appends text for a table cell or the middle of a line. */
void markdown_escape(struct buffer *out, const char *text);
