/* Decodes UTF-8 whatever the locale. */
#include "benchfmt/utf8.h"

#include "base/buffer.h"

uint32_t utf8_next(const char **text)
{
    static const uint32_t smallest[] = {0, 0x80, 0x800, 0x10000};
    const unsigned char *bytes = (const unsigned char *)(*text)++;
    if (bytes[0] < 0x80)
        return bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return UTF8_INVALID;
    unsigned more = bytes[0] >= 0xf0 ? 3 : bytes[0] >= 0xe0 ? 2 : 1;
    uint32_t code = bytes[0] & (0x3fU >> more);
    for (unsigned i = 1; i <= more; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return UTF8_INVALID;
        code = code << 6 | (bytes[i] & 0x3fU);
    }
    if (code < smallest[more] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return UTF8_INVALID;
    *text += more;
    return code;
}

size_t utf8_length(const char *text)
{
    size_t length = 0;
    for (; *text; length++)
        utf8_next(&text);
    return length;
}

char *utf8_repair(const char *text)
{
    struct buffer out = {0};
    while (*text) {
        const char *start = text;
        if (utf8_next(&text) == UTF8_INVALID)
            buffer_puts(&out, UTF8_REPLACEMENT);
        else
            buffer_append(&out, start, (size_t)(text - start));
    }
    return buffer_take(&out);
}

bool unicode_is_space(uint32_t code)
{
    if (code < 0x80)
        return code == ' ' || (code >= '\t' && code <= '\r');
    return code == 0x85 || code == 0xa0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200a) ||
           code == 0x2028 || code == 0x2029 || code == 0x202f || code == 0x205f || code == 0x3000;
}
