/* Parses flag values. */
#include "cli/common/values.h"

#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdint.h>
#include <string.h>
#include <strings.h>

bool flag_bool(const char *text, void *field, struct error *err)
{
    static const char *const words[] = {"false", "true", "f", "t", "0", "1"};
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcasecmp(text, words[i]) == 0) {
            *(bool *)field = i % 2;
            return true;
        }
    }
    return error_set(err, "expected true or false");
}

bool flag_text(const char *text, void *field, struct error *err)
{
    (void)err;
    *(const char **)field = text;
    return true;
}

bool flag_once(const char *text, void *field, struct error *err)
{
    return *(const char **)field
               ? error_set(err, "it was given already, and one value serves all runs")
               : flag_text(text, field, err);
}

bool flag_texts(const char *text, void *field, struct error *err)
{
    (void)err;
    strings_add(field, text);
    return true;
}

bool flag_ignored(const char *text, void *field, struct error *err)
{
    (void)text, (void)field, (void)err;
    return true;
}

bool flag_count(const char *text, void *field, struct error *err)
{
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end)
        return error_set(err, "expected a whole number");
    if (errno || value > INT64_MAX)
        return error_set(err, "the number is too large");
    *(uint64_t *)field = value;
    return true;
}

bool flag_positive(const char *text, void *field, struct error *err)
{
    return flag_count(text, field, err) &&
           (*(uint64_t *)field > 0 || error_set(err, "expected at least 1"));
}

bool flag_number(const char *text, void *field, struct error *err)
{
    char *end;
    double value = strtod(text, &end);
    if (end == text || *end || !isfinite(value) || value < 0)
        return error_set(err, "expected a number that is not negative, with . as the decimal mark");
    *(double *)field = value;
    return true;
}

/* Adds one number and its unit to the total, and returns what follows them; else NULL. */
static const char *add_duration_term(const char *text, double *total)
{
    static const struct {
        const char *name;
        double ns;
    } units[] = {{"ns", 1},   {"us", 1e3}, {"µs", 1e3}, {"μs", 1e3},
                 {"ms", 1e6}, {"s", 1e9},  {"m", 60e9}, {"h", 3600e9}};
    char *end;
    double value = strtod(text, &end);
    if (end == text || end != text + strspn(text, "0123456789."))
        return NULL;
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        size_t length = strlen(units[i].name);
        if (strncmp(end, units[i].name, length) == 0) {
            *total += value * units[i].ns;
            return end + length;
        }
    }
    return NULL;
}

bool flag_duration(const char *text, void *field, struct error *err)
{
    double total = 0;
    const char *at = strcmp(text, "0") == 0 ? "0s" : text;
    do
        at = add_duration_term(at, &total);
    while (at && *at);
    if (!at)
        return error_set(err, "expected a duration with its unit, such as 300ms, 1.5s or 1m30s");
    if (total > 1e18)
        return error_set(err, "the duration is too long");
    *(uint64_t *)field = (uint64_t)llround(total);
    return true;
}

bool parse_choice(const char *text, const char *const *words, unsigned *index, struct error *err)
{
    for (unsigned i = 0; words[i]; i++) {
        if (strcmp(text, words[i]) == 0) {
            *index = i;
            return true;
        }
    }
    error_format(err, "expected %s", words[0]);
    for (unsigned i = 1; words[i]; i++)
        error_format(err, "%s%s %s", err->text, words[i + 1] ? "," : " or", words[i]);
    return false;
}
