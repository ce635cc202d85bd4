/* Puts users' text into HTML as text. */
#pragma once

#include "base/buffer.h"

/* Appends any bytes as the content of an element, or of an attribute in double quotes. */
void html_escape(struct buffer *out, const char *text);

/* Appends the text between two pieces of markup; nothing at all if it is empty. */
void html_wrap(struct buffer *out, const char *before, const char *text, const char *after);

/* Appends a name, escaped. A long one loses its inner template arguments: "map<int, list<…> >". */
void html_short_name(struct buffer *out, const char *name);

/* Appends an element that shows the short name, and has the whole one as its tooltip. */
void html_name(struct buffer *out, const char *name);
