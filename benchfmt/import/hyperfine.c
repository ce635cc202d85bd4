/* Imports the file of hyperfine's --export-json. */
#include "benchfmt/import/import.h"

#include "base/memory.h"
#include "base/secrets.h"
#include "benchfmt/units.h"

#include <ctype.h>
#include <string.h>

/* Each result is compared with so many templates, and each of its bytes with every parameter. */
enum { TEMPLATES_LIMIT = 64, PARAMETERS_LIMIT = 64 };

#define EACH_PARAMETER(at, parameters)                                                             \
    void *(at) = json_object_iter(parameters);                                                     \
    at;                                                                                            \
    (at) = json_object_iter_next(parameters, at)

static const char *value_of(void *parameter)
{
    const char *value = json_string_value(json_object_iter_value(parameter));
    return value ? value : "";
}

/* A parameter is hidden if it is a secret by itself, or if it was a part of one in the command. */
static void mask_secrets(json_t *result, json_t *parameters)
{
    const char *command = text_at(result, "command");
    char *masked = secrets_mask(command);
    for (EACH_PARAMETER(at, parameters)) {
        char *pair = xprintf("%s=%s", json_object_iter_key(at), value_of(at));
        char *safe = secrets_mask_words((char *[]){pair, NULL});
        bool hide = strcmp(pair, safe) != 0 ||
                    (strstr(command, value_of(at)) && !strstr(masked, value_of(at)));
        if (hide)
            json_object_iter_set_new(parameters, at, json_string("[hidden]"));
        free(safe);
        free(pair);
    }
    json_object_set_new(result, "command", json_string_nocheck(masked));
    free(masked);
}

static bool run_together(char a, char b)
{
    return (isdigit((unsigned char)a) && isdigit((unsigned char)b)) ||
           (isalpha((unsigned char)a) && isalpha((unsigned char)b));
}

/* The file has "gzip -6" and level=6. This guesses what was typed: "gzip -{level}". */
static char *guess_template(const char *command, json_t *parameters)
{
    struct buffer out = {0};
    buffer_puts(&out, "");
    for (const char *text = command; *text;) {
        const char *key = NULL;
        size_t longest = 0;
        for (EACH_PARAMETER(at, parameters)) {
            size_t length = *value_of(at) == *text ? strlen(value_of(at)) : 0;
            if (length > longest && starts_with(text, value_of(at)) &&
                !(text > command && run_together(text[-1], *text)) &&
                !run_together(text[length - 1], text[length])) {
                key = json_object_iter_key(at);
                longest = length;
            }
        }
        if (key)
            buffer_printf(&out, "{%s}", key);
        else
            buffer_append(&out, text, longest = 1);
        text += longest;
    }
    return buffer_take(&out);
}

/* How many parameters the template takes in to become the command; SIZE_MAX if it does not. */
static size_t uses_to_give(const char *template, const char *command, json_t *parameters)
{
    size_t uses = 0;
    while (*template) {
        size_t length = *template == '{' ? strcspn(template + 1, "{}") : 0;
        const char *value =
            length && template[length + 1] == '}'
                ? json_string_value(json_object_getn(parameters, template + 1, length))
                : NULL;
        if (value ? !starts_with(command, value) : *template != *command)
            return SIZE_MAX;
        template += value ? length + 2 : 1;
        command += value ? strlen(value) : 1;
        uses += value != NULL;
    }
    return *command ? SIZE_MAX : uses;
}

/* The guess for "bzip2 -2" takes in too much, which the one for "bzip2 -1" shows. */
static char *name_of(const json_t *result, const struct strings *templates)
{
    const char *command = text_at(result, "command");
    json_t *parameters = json_object_get(result, "parameters");
    char *own = guess_template(command, parameters);
    const char *best = own;
    for (size_t i = 0; i < templates->count; i++)
        if (uses_to_give(templates->items[i], command, parameters) <
            uses_to_give(best, command, parameters))
            best = templates->items[i];
    struct buffer name = {0};
    char *trimmed = xstrdup(best);
    buffer_puts(&name, text_trim(trimmed));
    free(trimmed);
    for (EACH_PARAMETER(at, parameters)) {
        char *pair = xprintf("%s=%s", json_object_iter_key(at), value_of(at));
        size_t start = name.size + 1;
        buffer_puts(&name, "/");
        buffer_puts(&name, pair);
        for (char *slash = name.data + start; (slash = strchr(slash, '/'));)
            *slash = '_';
        free(pair);
    }
    free(own);
    return buffer_take(&name);
}

/* An exit code is null after a signal. Early versions record none, and stop at a failure. */
static bool is_failure(const json_t *code)
{
    return code && (!json_is_number(code) || json_number_value(code) != 0);
}

static bool add_runs(struct import *import, const json_t *result, const char *scope,
                     const char *name, struct error *err)
{
    const json_t *times = json_object_get(result, "times"),
                 *codes = json_object_get(result, "exit_codes");
    size_t count = json_array_size(times), failed = 0;
    if (!count || (codes && json_array_size(codes) != count))
        return error_set(err, "it needs lists of times and of exit_codes, equally long");
    for (size_t i = 0; i < count; i++)
        failed += is_failure(json_array_get(codes, i));
    for (size_t i = 0; i < count; i++) {
        const json_t *time = json_array_get(times, i), *code = json_array_get(codes, i);
        if (!json_is_number(time) || json_number_value(time) < 0 || json_is_string(code))
            return error_set(err, "run %zu is not a number of seconds and an exit code", i + 1);
        if (is_failure(code))
            continue;
        struct result line = {.iterations = 1};
        result_set(&line, "ns/op", json_number_value(time) * 1e9);
        if (failed)
            result_set(&line, FAILURES_UNIT, (double)failed / (double)count);
        import_add(import, scope, name, &line);
    }
    if (failed)
        import_note(import, "%zu of %zu runs of %s are left out: they failed", failed, count,
                    import_name(import, scope, name));
    return true;
}

static bool prepare(json_t *result, struct strings *templates, struct error *err)
{
    json_t *parameters = json_object_get(result, "parameters");
    if (!*text_at(result, "command"))
        return error_set(err, "it has no command");
    if (json_object_size(parameters) > PARAMETERS_LIMIT)
        return error_set(err, "it has more parameters than the limit of %d", PARAMETERS_LIMIT);
    mask_secrets(result, parameters);
    if (templates->count < TEMPLATES_LIMIT) {
        char *template = guess_template(text_at(result, "command"), parameters);
        strings_add_once(templates, template);
        free(template);
    }
    return true;
}

bool import_hyperfine(struct import *import, const char *data, size_t size, struct error *err)
{
    json_t *root = import_json(data, size, err), *results = json_object_get(root, "results");
    if (!root)
        return error_set(err, "%s; hyperfine writes the right file with --export-json", err->text);
    struct strings templates = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < json_array_size(results); i++) {
        ok = prepare(json_array_get(results, i), &templates, err) ||
             error_wrap(err, "result %zu", i + 1);
    }
    for (size_t i = 0; ok && i < json_array_size(results); i++) {
        const json_t *result = json_array_get(results, i);
        char *scope = xprintf("%zu", i), *name = name_of(result, &templates);
        ok = add_runs(import, result, scope, name, err) || error_wrap(err, "result %zu", i + 1);
        free(scope);
        free(name);
    }
    strings_free(&templates);
    json_decref(root);
    return ok;
}
