/* Parses lines of benchfmt in place. Problems are worded as benchstat words them. */
#include "benchfmt/reader.h"

#include "base/memory.h"
#include "benchfmt/lines.h"
#include "benchfmt/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <string.h>

struct benchfmt_reader {
    record_handler *handler;
    void *context;
    size_t line;
    struct measurement values[VALUES_LIMIT];
};

static void emit(struct benchfmt_reader *reader, struct record record)
{
    record.line = reader->line;
    reader->handler(reader->context, &record);
}

static void complain(struct benchfmt_reader *reader, const char *problem)
{
    emit(reader, (struct record){.kind = RECORD_PROBLEM, .value = problem});
}

static bool is_visible_ascii(char byte)
{
    return (unsigned char)(byte - '!') <= '~' - '!';
}

/* The size in bytes of the white space character at `text`; 0 for anything else. */
static inline size_t space_at(const char *text)
{
    if (*text == ' ' || *text == '\t')
        return 1;
    if (is_visible_ascii(*text) || !*text)
        return 0;
    const char *after = text;
    return unicode_is_space(utf8_next(&after)) ? (size_t)(after - text) : 0;
}

/* Cuts the next field out of the line. It is empty when there are no more. */
static char *next_field(char **rest)
{
    char *start = *rest;
    for (size_t space; (space = space_at(start));)
        start += space;
    char *end = start;
    while (is_visible_ascii(*end) || (*end && !space_at(end)))
        end++;
    *rest = end + space_at(end);
    *end = '\0';
    return start;
}

static const char *parse_iterations(const char *field, uint64_t *iterations)
{
    if (!*field)
        return "missing iteration count";
    char *end;
    errno = 0;
    long long count = strtoll(field, &end, 10);
    if (*end)
        return "parsing iteration count: invalid syntax";
    *iterations = count > 0 ? (uint64_t)count : 0;
    return errno ? "parsing iteration count: value out of range" : NULL;
}

/* Go allows "1_000". */
static void drop_digit_separators(char *field)
{
    char *to = field + 1;
    for (const char *from = to; *from; from++)
        if (*from != '_' || !isdigit((unsigned char)to[-1]) || !isdigit((unsigned char)from[1]))
            *to++ = *from;
    *to = '\0';
}

/*
 * Takes the usual "123.45" several times faster than strtod, and to the same result: the digits
 * and the power of ten are both exact, so the one division rounds correctly.
 */
static bool parse_short_decimal(const char *field, double *value)
{
    int64_t digits = 0, power = 1;
    const char *point = NULL, *at = field;
    for (; at < field + DBL_DIG; at++) {
        if (*at >= '0' && *at <= '9') {
            digits = 10 * digits + (*at - '0');
            power *= point ? 10 : 1;
        } else if (*at == '.' && !point && at > field) {
            point = at;
        } else {
            break;
        }
    }
    *value = (double)digits / (double)power;
    return *at == '\0';
}

static const char *parse_value(char *field, double *value)
{
    if (parse_short_decimal(field, value))
        return NULL;
    drop_digit_separators(field);
    char *end;
    errno = 0;
    *value = strtod(field, &end);
    if (*end)
        return "parsing measurement: invalid syntax";
    return errno && isinf(*value) ? "parsing measurement: value out of range" : NULL;
}

static const char *parse_values(char *rest, struct result *result)
{
    for (char *field; *(field = next_field(&rest));) {
        if (result->count == VALUES_LIMIT)
            return "more measurements than the limit of 1000";
        struct measurement *measurement = &result->values[result->count++];
        const char *problem = parse_value(field, &measurement->value);
        if (problem)
            return problem;
        measurement->unit = next_field(&rest);
        if (!*measurement->unit)
            return "missing units";
    }
    return result->count ? NULL : "missing measurements";
}

static void keep_finite_values(struct benchfmt_reader *reader, struct result *result)
{
    size_t kept = 0;
    for (size_t i = 0; i < result->count; i++) {
        if (isfinite(result->values[i].value)) {
            result->values[kept++] = result->values[i];
        } else {
            char *problem = xprintf("%s is not a finite number; left out", result->values[i].unit);
            complain(reader, problem);
            free(problem);
        }
    }
    result->count = kept;
}

static void parse_result(struct benchfmt_reader *reader, char *rest)
{
    struct result result = {.name = next_field(&rest), .values = reader->values};
    if (rest == result.name + strlen(result.name))
        return; /* `go test -v` announces each benchmark by its bare name */
    const char *problem = parse_iterations(next_field(&rest), &result.iterations);
    if (problem || (problem = parse_values(rest, &result))) {
        complain(reader, problem);
        return;
    }
    keep_finite_values(reader, &result);
    if (result.count)
        emit(reader, (struct record){.kind = RECORD_RESULT, .result = &result});
}

static void parse_unit(struct benchfmt_reader *reader, char *rest)
{
    const char *unit = next_field(&rest);
    if (!*unit)
        complain(reader, "missing unit");
    for (char *key; *(key = next_field(&rest));) {
        char *equals = strchr(key, '=');
        if (!equals || equals == key) {
            complain(reader, "expected key=value");
            continue;
        }
        *equals = '\0';
        emit(reader,
             (struct record){.kind = RECORD_UNIT, .unit = unit, .key = key, .value = equals + 1});
    }
}

/* Ends the key at `colon`, if a blank or nothing follows that. */
static void parse_pair(struct benchfmt_reader *reader, enum record_kind kind, const char *key,
                       char *colon)
{
    size_t blanks = strspn(colon + 1, " \t");
    if (!blanks && colon[1])
        return;
    *colon = '\0';
    emit(reader, (struct record){.kind = kind, .key = key, .value = colon + 1 + blanks});
}

static void parse_config(struct benchfmt_reader *reader, char *text)
{
    char *end = text;
    while (*end && *end != ':' && !isupper((unsigned char)*end) && !space_at(end))
        end++;
    if (*end == ':')
        parse_pair(reader, RECORD_CONFIG, text, end);
}

static void parse_comment(struct benchfmt_reader *reader, char *text)
{
    /* The key of "source cycles:k/op: pmu" has a colon of its own. */
    char *colon = strstr(text, ": ");
    if (colon)
        parse_pair(reader, RECORD_COMMENT, text, colon);
}

static bool parse_line(void *context, char *text, size_t number, struct error *err)
{
    (void)err;
    struct benchfmt_reader *reader = context;
    reader->line = number;
    if (starts_with(text, "Benchmark"))
        parse_result(reader, text);
    else if (islower((unsigned char)*text))
        parse_config(reader, text);
    else if (starts_with(text, "# "))
        parse_comment(reader, text + 2);
    else if (*text == 'U' && strcmp(next_field(&text), "Unit") == 0)
        parse_unit(reader, text);
    return true;
}

bool benchfmt_parse(const char *data, size_t size, record_handler *handler, void *context,
                    struct error *err)
{
    struct benchfmt_reader reader = {.handler = handler, .context = context};
    return lines_parse(data, size, parse_line, &reader, err);
}

bool benchfmt_read(const char *path, record_handler *handler, void *context, struct error *err)
{
    struct benchfmt_reader reader = {.handler = handler, .context = context};
    return lines_read(path, parse_line, &reader, err);
}
