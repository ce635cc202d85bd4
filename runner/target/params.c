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

static char *label_of(const struct param *param, const char *value)
{
    int length = (int)strlen(param->mark) - 2;
    char *option = xprintf("--%.*s=%s", length, param->mark + 1, value);
    char *masked = secrets_mask_words((char *[]){option, NULL});
    const char *equals = strchr(masked, '=');
    char *label = equals ? xstrdup(equals + 1) : secrets_hide(value);
    free(masked);
    free(option);
    return label;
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
    if (!split_values(text + length + 1, &param->values, err))
        return false;
    for (size_t i = 0; i < param->values.count; i++)
        strings_adopt(&param->labels, label_of(param, param->values.items[i]));
    return params_combinations(params) <= MOST_COMBINATIONS ||
           error_set(err, "that makes more than %d combinations", MOST_COMBINATIONS);
}

void params_free(struct params *params)
{
    for (size_t i = 0; i < params->count; i++) {
        free(params->items[i].mark);
        strings_free(&params->items[i].values);
        strings_free(&params->items[i].labels);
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

/* Which of its values a parameter has in a combination. */
static size_t choice_of(const struct params *params, size_t index, size_t combination)
{
    for (size_t later = params->count - 1; later > index; later--)
        combination /= params->items[later].values.count;
    return combination % params->items[index].values.count;
}

void params_hide_secrets(const struct params *params, const struct strings *words)
{
    for (size_t combination = 0; combination < params_combinations(params); combination++) {
        struct strings filled = {0};
        for (size_t i = 0; i < words->count; i++)
            strings_adopt(&filled, params_fill(params, combination, words->items[i]));
        char *masked = secrets_mask_words(filled.items);
        for (size_t i = 0; i < params->count; i++) {
            size_t choice = choice_of(params, i, combination);
            const char *value = params->items[i].values.items[choice];
            char **label = &params->items[i].labels.items[choice];
            if (!strstr(masked, value) && !strstr(masked, *label)) {
                free(*label);
                *label = secrets_hide(value);
            }
        }
        free(masked);
        strings_free(&filled);
    }
}

char *params_suffix(const struct params *params, size_t combination)
{
    struct buffer suffix = {0};
    for (size_t i = 0; i < params->count; i++) {
        const struct param *param = &params->items[i];
        size_t start = suffix.size + 1;
        buffer_printf(&suffix, "/%.*s=%s", (int)strlen(param->mark) - 2, param->mark + 1,
                      param->labels.items[choice_of(params, i, combination)]);
        for (char *slash = suffix.data + start; (slash = strchr(slash, '/'));)
            *slash = '_';
    }
    return buffer_take(&suffix);
}

/* If the text starts with a mark: steps over it, and gives the value. */
static const char *take_mark(const struct params *params, size_t combination, const char **text)
{
    for (size_t i = 0; i < params->count; i++) {
        if (starts_with(*text, params->items[i].mark)) {
            *text += strlen(params->items[i].mark);
            return params->items[i].values.items[choice_of(params, i, combination)];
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
