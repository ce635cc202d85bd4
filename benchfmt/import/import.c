/* What the importers share: names, units of time and JSON. */
#include "benchfmt/import/import.h"

#include "base/memory.h"
#include "benchfmt/lines.h"
#include "benchfmt/name.h"
#include "benchfmt/utf8.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

/* Enough to keep every digit that another harness means. */
enum { IMPORTED_DIGITS = 10 };

static void put_go_name(struct buffer *out, const char *name)
{
    static const char prefix[] = "Benchmark";
    size_t length = strlen(prefix);
    if (strncmp(name, prefix, length) == 0 && isupper((unsigned char)name[length]))
        name += length;
    buffer_puts(out, prefix);
    field_clean(out, name);
    out->data[length] = (char)toupper((unsigned char)out->data[length]);
}

static json_t *new_name(struct import *import, const char *original)
{
    struct buffer name = {0};
    put_go_name(&name, original);
    json_int_t uses = json_integer_value(json_object_get(import->uses, name.data));
    json_object_set_new_nocheck(import->uses, name.data, json_integer(uses + 1));
    if (uses > 0) {
        buffer_printf(&name, "#%02" JSON_INTEGER_FORMAT, uses);
        strings_adopt(&import->notes,
                      xprintf("two benchmarks have the same name; one is now %s", name.data));
    }
    /* Without a count of CPUs after it, "SHA-256" would read as SHA on 256 of them. */
    if (import->cpus > 1 || name_stem_length(name.data) < name.size)
        buffer_printf(&name, "-%" PRIu64, import->cpus ? import->cpus : 1);
    json_t *string = json_string_nocheck(name.data);
    buffer_free(&name);
    return string;
}

void import_add(struct import *import, const char *scope, const char *name, struct result *result)
{
    if (!import->names) {
        import->names = json_object();
        import->uses = json_object();
    }
    char *identity = xprintf("%s\n%s", scope, name);
    if (!json_object_get(import->names, identity))
        json_object_set_new_nocheck(import->names, identity, new_name(import, name));
    result->name = xstrdup(json_string_value(json_object_get(import->names, identity)));
    if (result->count)
        result_format_digits(result, 0, IMPORTED_DIGITS, &import->lines);
    result_free(result);
    free(identity);
}

void import_free(struct import *import)
{
    buffer_free(&import->lines);
    strings_free(&import->notes);
    json_decref(import->names);
    json_decref(import->uses);
}

double nanoseconds_in(const char *unit)
{
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"ns", 1},        {"us", 1e3}, {"\u00b5s", 1e3},
                 {"\u03bcs", 1e3}, {"ms", 1e6}, {"s", 1e9}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcmp(unit, units[i].name) == 0)
            return units[i].nanoseconds;
    return 0;
}

uint64_t iterations_from(double number)
{
    return (uint64_t)fmin(fmax(round(number), 1), 0x1p62);
}

json_t *import_json(const char *data, size_t size, struct error *err)
{
    size_t mark = strlen(UTF8_BYTE_ORDER_MARK);
    if (size < mark || memcmp(data, UTF8_BYTE_ORDER_MARK, mark) != 0)
        mark = 0;
    if (!check_not_utf16(data, size, err))
        return NULL;
    json_error_t problem;
    json_t *json = json_loadb(data + mark, size - mark, JSON_DECODE_INT_AS_REAL, &problem);
    if (!json)
        error_format(err, "bad JSON on line %d: %s", problem.line, problem.text);
    return json;
}
