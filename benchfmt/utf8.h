/* UTF-8 in text that may hold any bytes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define UTF8_BYTE_ORDER_MARK "\xef\xbb\xbf"
#define UTF8_REPLACEMENT "\xef\xbf\xbd"
#define UTF8_INVALID UINT32_MAX

/* Decodes a character of a string and steps over it. A stray byte is one UTF8_INVALID. */
uint32_t utf8_next(const char **text);

/* The number of characters. */
size_t utf8_length(const char *text);

/* A copy with U+FFFD for each stray byte, for the caller to free. */
char *utf8_repair(const char *text);

/* White space as Unicode defines it, which is what divides benchfmt's fields. */
bool unicode_is_space(uint32_t code);
