/* Parses parameters, and puts their values into names and commands. */
#include "runner/target/params.h"

#include "base/memory.h"
#include "base/secrets.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"

enum { MOST_COMBINATIONS = 10000 };

size_t params_combinations(const struct params *params)
{
    size_t product = 1;
    for (size_t i = 0; i < params->count; i++)
        product *= params->items[i].values.count;
    return product;
}

static bool split_values(const char *text, struct strings *values, struct error *err)
{
    struct buffer value = {0};
    bool ok = true;
    for (const char *at = text; ok && values->count <= MOST_COMBINATIONS; at++) {
        if (*at && *at != ',') {
            at += starts_with(at, "\\,");
            buffer_append(&value, at, 1);
            continue;
        }
        char *whole = buffer_take(&value), *trimmed = text_trim(whole);
        ok = !strings_has(values, trimmed) || error_set(err, "it has a value twice");
        strings_add(values, trimmed);
        free(whole);
        if (!*at)
            break;
    }
    return ok;
}

bool params_parse(const char *text, void *field, struct error *err)
{
    struct params *params = field;
    int length = (int)strspn(text, NAME_CHARACTERS);
    if (!length || text[length] != '=' || !text[length + 1])
        return error_set(err, "expected NAME=VALUE,..., such as level=1,6,9");
    struct param *param = ARRAY_PUSH(params->items, params->count);
    param->mark = xprintf("{%.*s}", length, text);
    for (const struct param *earlier = params->items; earlier < param; earlier++)
        if (strcmp(earlier->mark, param->mark) == 0)
            return error_set(err, "%s has values already; list them all in one flag", param->mark);
    return split_values(text + length + 1, &param->values, err) &&
           (params_combinations(params) <= MOST_COMBINATIONS ||
            error_set(err, "that makes more than %d combinations", MOST_COMBINATIONS));
}

void params_free(struct params *params)
{
    for (size_t i = 0; i < params->count; i++) {
        free(params->items[i].mark);
        strings_free(&params->items[i].values);
    }
    free(params->items);
    *params = (struct params){0};
}

bool params_check_used(const struct params *params, const struct strings *texts, struct error *err)
{
    for (size_t i = 0; i < params->count; i++) {
        bool used = false;
        for (size_t j = 0; j < texts->count; j++)
            used |= strstr(texts->items[j], params->items[i].mark) != NULL;
        if (!used)
            return error_set(err, "-param has no effect: write %s where its value belongs",
                             params->items[i].mark);
    }
    return true;
}

static const char *value_of(const struct params *params, size_t index, size_t combination)
{
    for (size_t later = params->count - 1; later > index; later--)
        combination /= params->items[later].values.count;
    const struct strings *values = &params->items[index].values;
    return values->items[combination % values->count];
}

char *params_suffix(const struct params *params, size_t combination)
{
    struct buffer suffix = {0};
    for (size_t i = 0; i < params->count; i++) {
        const char *mark = params->items[i].mark;
        char *option =
            xprintf("--%.*s=%s", (int)strlen(mark) - 2, mark + 1, value_of(params, i, combination));
        char *masked = secrets_mask_words((char *[]){option, NULL});
        for (char *slash = masked; (slash = strchr(slash, '/'));)
            *slash = '_';
        buffer_printf(&suffix, "/%s", masked + strlen("--"));
        free(masked);
        free(option);
    }
    return buffer_take(&suffix);
}

/* If the text starts with a mark: steps over it, and gives the value. */
static const char *take_mark(const struct params *params, size_t combination, const char **text)
{
    for (size_t i = 0; i < params->count; i++) {
        if (starts_with(*text, params->items[i].mark)) {
            *text += strlen(params->items[i].mark);
            return value_of(params, i, combination);
        }
    }
    return NULL;
}

char *params_fill(const struct params *params, size_t combination, const char *text)
{
    struct buffer out = {0};
    while (*text) {
        const char *value = take_mark(params, combination, &text);
        if (value)
            buffer_puts(&out, value);
        else
            buffer_append(&out, text++, 1);
    }
    return buffer_take(&out);
}

/* `quote` is the one that is open there, or "". */
static void put_quoted(const char *value, const char *quote, struct buffer *out)
{
    if (!value[strspn(value, NAME_CHARACTERS "./,:+")]) {
        buffer_puts(out, value);
        return;
    }
    buffer_printf(out, "%s'", quote);
    for (; *value; value++)
        buffer_printf(out, *value == '\'' ? "'\\'%c" : "%c", *value);
    buffer_printf(out, "'%s", quote);
}

char *params_fill_shell(const struct params *params, size_t combination, const char *text)
{
    struct buffer out = {0};
    char quote[2] = "";
    while (*text) {
        const char *value = take_mark(params, combination, &text);
        if (value) {
            put_quoted(value, quote, &out);
            continue;
        }
        bool pair = *quote != '\'' && text[1] && (*text == '\\' || starts_with(text, "${"));
        if (*text == *quote)
            *quote = '\0';
        else if (!*quote && strchr("'\"", *text))
            *quote = *text;
        buffer_append(&out, text, 1 + pair);
        text += 1 + pair;
    }
    return buffer_take(&out);
}
