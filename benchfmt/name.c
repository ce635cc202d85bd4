/* Takes names apart, and cleans them, by Go's rules. */
#include "benchfmt/name.h"

#include "benchfmt/utf8.h"

#include <ctype.h>
#include <string.h>

size_t name_stem_length(const char *name)
{
    size_t length = strlen(name), digits = length;
    while (digits > 0 && isdigit((unsigned char)name[digits - 1]))
        digits--;
    return digits > 0 && digits < length && name[digits - 1] == '-' ? digits - 1 : length;
}

size_t name_base_length(const char *name)
{
    const char *slash = strchr(name, '/');
    return slash ? (size_t)(slash - name) : name_stem_length(name);
}

void field_clean(struct buffer *out, const char *text)
{
    while (*text) {
        const char *start = text;
        uint32_t code = utf8_next(&text);
        if (unicode_is_space(code))
            buffer_puts(out, "_");
        else if (code == UTF8_INVALID || code < ' ' || code == 0x7f)
            buffer_printf(out, "\\x%02x", (unsigned char)*start);
        else
            buffer_append(out, start, (size_t)(text - start));
    }
}

void name_put(struct buffer *out, const char *text)
{
    buffer_puts(out, "Benchmark");
    size_t first = out->size;
    field_clean(out, text);
    out->data[first] = (char)toupper((unsigned char)out->data[first]);
}
