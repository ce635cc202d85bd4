/* Rewrites loose JSON token by token. All other checks are left to the parser. */
#include "benchfmt/import/loose_json.h"

#include "base/memory.h"

#include <jansson.h>
#include <string.h>

/* From the opening quote to just after the closing one, or to the end of the text. */
static size_t string_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

static size_t put_string(const char *text, json_t *keys, struct buffer *out)
{
    size_t length = string_length(text);
    buffer_puts(out, "\"");
    if (text[length + strspn(text + length, " \t\r\n")] == ':') {
        char *key = xstrndup(text, length);
        buffer_puts(out, json_object_get(keys, key) ? " " : "");
        json_object_set_new_nocheck(keys, key, json_null());
        free(key);
    }
    for (size_t i = 1; i < length; i++) {
        if ((unsigned char)text[i] < ' ')
            buffer_printf(out, "\\u%04x", (unsigned)text[i]);
        else
            buffer_append(out, &text[i], 1);
    }
    return length;
}

static size_t non_finite_length(const char *text)
{
    static const char *const words[] = {"infinity", "inf", "nan"};
    size_t sign = *text == '-';
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strncasecmp(text + sign, words[i], strlen(words[i])) == 0)
            return sign + strlen(words[i]);
    return 0;
}

void loose_json_tighten(const char *text, struct buffer *out)
{
    /* Only an entry can repeat a key, and it is flat: the keys since the last brace will do. */
    json_t *keys = json_object();
    for (size_t length; *text; text += length) {
        if (*text == '{' || *text == '}') {
            json_decref(keys);
            keys = json_object();
        }
        if (*text == '"')
            length = put_string(text, keys, out);
        else if ((length = non_finite_length(text)))
            buffer_puts(out, "null");
        else
            buffer_append(out, text, length = 1);
    }
    json_decref(keys);
}
