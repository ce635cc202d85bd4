/* Writes results in Go's benchmark format. */
#include "benchfmt/result.h"

#include "base/memory.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static struct measurement *find(const struct result *result, const char *unit)
{
    for (size_t i = 0; i < result->count; i++)
        if (strcmp(result->values[i].unit, unit) == 0)
            return &result->values[i];
    return NULL;
}

void result_set(struct result *result, const char *unit, double value)
{
    if (!isfinite(value))
        return;
    struct measurement *measurement = find(result, unit);
    if (!measurement) {
        measurement = ARRAY_PUSH(result->values, result->count);
        measurement->unit = xstrdup(unit);
    }
    measurement->value = value;
}

void result_describe(struct result *result, const char *unit, const char *source,
                     const char *better)
{
    struct measurement *measurement = find(result, unit);
    if (!measurement)
        return;
    free(measurement->source);
    measurement->source = source ? xstrdup(source) : NULL;
    measurement->better = better;
}

bool result_get(const struct result *result, const char *unit, double *value)
{
    const struct measurement *measurement = find(result, unit);
    if (measurement)
        *value = measurement->value;
    return measurement != NULL;
}

void result_free(struct result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        free(result->values[i].unit);
        free(result->values[i].source);
    }
    notes_free(&result->notes);
    gbench_run_free(result->gbench);
    free(result->values);
    free(result->name);
    *result = (struct result){0};
}

static void format_value(double value, int significant, struct buffer *out)
{
    int decimals = value == 0 ? 0 : significant - 1 - (int)floor(log10(fabs(value)));
    char *digits = xprintf("%.*f", decimals > 0 ? decimals : 0, value == 0 ? 0 : value);
    size_t length = strlen(digits);
    while (decimals > 0 && digits[length - 1] == '0')
        length--;
    length -= digits[length - 1] == '.';
    buffer_printf(out, "%8.*s", (int)length, digits);
    free(digits);
}

void result_format_digits(const struct result *result, size_t name_width, int significant,
                          struct buffer *out)
{
    buffer_printf(out, "%-*s\t%8" PRIu64, (int)name_width, result->name, result->iterations);
    for (size_t i = 0; i < result->count; i++) {
        buffer_puts(out, "\t");
        format_value(result->values[i].value, significant, out);
        buffer_printf(out, " %s", result->values[i].unit);
    }
    buffer_puts(out, "\n");
}

void result_format(const struct result *result, size_t name_width, struct buffer *out)
{
    /* Two more than Go, so that rounding neither makes ties nor hides 0.1%. */
    result_format_digits(result, name_width, 6, out);
}

void benchfmt_config(struct buffer *out, const char *key, const char *value)
{
    size_t start = out->size;
    buffer_printf(out, "%s: %s", key, value);
    for (char *at = out->data + start; (at = strpbrk(at, "\r\n"));)
        *at = ' ';
    buffer_puts(out, "\n");
}

void benchfmt_comment(struct buffer *out, const char *key, const char *value)
{
    buffer_puts(out, "# ");
    benchfmt_config(out, key, value);
}
