/* Growable bytes, and growable lists of strings. Both start zeroed. */
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <string.h>

/* Once anything was appended, a NUL follows the data. */
struct buffer {
    char *data;
    size_t size, capacity;
};

/* Returns room for `extra` bytes after the data; buffer_advance takes them in. */
char *buffer_reserve(struct buffer *buffer, size_t extra);
void buffer_advance(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
/* Never NULL. */
const char *buffer_text(const struct buffer *buffer);
void buffer_clear(struct buffer *buffer);
/* Hands the text to the caller, who frees it, and leaves the buffer empty. */
char *buffer_take(struct buffer *buffer);
void buffer_free(struct buffer *buffer);

static inline bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Cuts the white space off the end of the text, and returns its first other character. */
char *text_trim(char *text);

/* Owns copies of its strings. Once one was added, a NULL follows them, as exec wants. */
struct strings {
    char **items;
    size_t count;
};

void strings_add(struct strings *list, const char *text);
/* Takes over a string from malloc. */
void strings_adopt(struct strings *list, char *text);
void strings_extend(struct strings *list, const struct strings *more);
/* `words` ends with NULL. */
void strings_add_all(struct strings *list, const char *const *words);
void strings_add_once(struct strings *list, const char *text);
bool strings_has(const struct strings *list, const char *text);
/* Appends "a, b, c", with `last` in place of the last comma and blank. */
void strings_join(const struct strings *list, const char *last, struct buffer *out);
void strings_free(struct strings *list);

/* What goes before an item of such a list. */
static inline const char *list_separator(size_t index, size_t count, const char *last)
{
    return index == 0 ? "" : index + 1 < count ? ", " : last;
}
