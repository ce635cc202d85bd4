/* Splits and matches patterns. */
#include "runner/target/pattern.h"

#include "base/buffer.h"
#include "base/memory.h"
#include "base/regexp.h"

#include <ctype.h>
#include <string.h>

struct element {
    struct regexp *regexp;
    bool last; /* of its alternative */
};

struct pattern {
    struct element *elements;
    size_t count;
};

/* Up to the first / or | that is not escaped or inside brackets or parentheses. */
static size_t element_length(const char *text)
{
    int parentheses = 0, brackets = 0;
    size_t at = 0;
    for (; text[at]; at++) {
        char c = text[at];
        if (c == '\\' && text[at + 1])
            at++;
        else if (c == '[')
            brackets++;
        else if (c == ']' && brackets)
            brackets--;
        else if (!brackets && (c == '(' || c == ')'))
            parentheses += c == '(' ? 1 : -1;
        else if (!brackets && !parentheses && (c == '/' || c == '|'))
            break;
    }
    return at;
}

struct pattern *pattern_new(const char *text, struct error *err)
{
    struct pattern *pattern = xcalloc(1, sizeof *pattern);
    do {
        size_t length = element_length(text);
        char *source = xstrndup(text, length);
        for (char *at = source; *at; at++)
            if (isspace((unsigned char)*at))
                *at = '_';
        struct regexp *regexp = regexp_new(source, err);
        free(source);
        if (!regexp) {
            pattern_free(pattern);
            return NULL;
        }
        text += length;
        *ARRAY_PUSH(pattern->elements, pattern->count) = (struct element){regexp, *text != '/'};
    } while (*text++);
    return pattern;
}

char *pattern_exact(const char *name)
{
    struct buffer pattern = {0};
    buffer_puts(&pattern, "^");
    for (; *name; name++) {
        if (*name == '/')
            buffer_puts(&pattern, "$/^");
        else
            buffer_printf(&pattern, ispunct((unsigned char)*name) ? "\\%c" : "%c", *name);
    }
    buffer_puts(&pattern, "$");
    return buffer_take(&pattern);
}

void pattern_free(struct pattern *pattern)
{
    if (!pattern)
        return;
    for (size_t i = 0; i < pattern->count; i++)
        regexp_free(pattern->elements[i].regexp);
    free(pattern->elements);
    free(pattern);
}

bool pattern_match(const struct pattern *pattern, const char *name, bool *matches,
                   struct error *err)
{
    const char *part = name; /* NULL once the name has run out */
    bool matching = true;
    *matches = false;
    for (size_t i = 0; i < pattern->count && !*matches; i++) {
        const struct element *element = &pattern->elements[i];
        size_t length = part ? strcspn(part, "/") : 0;
        matching = matching && part;
        if (matching && !regexp_match(element->regexp, part, length, &matching, err))
            return false;
        part = part && part[length] ? part + length + 1 : NULL;
        if (element->last) {
            *matches = matching;
            part = name;
            matching = true;
        }
    }
    return true;
}
