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
enum { NOTES_LIMIT = 1000 };

enum imported_runs { RUNS_MEASURED = 1, RUNS_FAILED = 2 };

struct imported {
    char *name;
    unsigned runs; /* the kinds that it has had */
};

void import_note(struct import *import, const char *format, ...)
{
    if (import->notes.count > NOTES_LIMIT)
        return;
    va_list args;
    va_start(args, format);
    char *text = xvprintf(format, args);
    va_end(args);
    notes_add(&import->notes, "%s",
              import->notes.count < NOTES_LIMIT ? text : "further notes are left out");
    free(text);
}

static size_t *uses_of(struct import *import, const struct buffer *name)
{
    return hash_get(&import->uses, name->data, name->size, sizeof(size_t));
}

static char *new_name(struct import *import, const char *original)
{
    struct buffer name = {0};
    size_t prefix = strlen("Benchmark");
    bool has_prefix =
        starts_with(original, "Benchmark") && isupper((unsigned char)original[prefix]);
    name_put(&name, original + (has_prefix ? prefix : 0));
    size_t plain = name.size, *uses = uses_of(import, &name);
    /* Another benchmark may have been given, or be called, NAME#01. */
    for (bool taken = (*uses)++ > 0; taken; *uses += taken) {
        name.size = plain;
        buffer_printf(&name, "#%02zu", *uses - 1);
        taken = (*uses_of(import, &name))++ > 0;
    }
    if (name.size > plain)
        import_note(import, "two benchmarks have the same name; one is now %s", name.data);
    /* Without a count of CPUs after it, "SHA-256" would read as SHA on 256 of them. */
    if (import->cpus > 1 || name_stem_length(name.data) < name.size)
        buffer_printf(&name, "-%" PRIu64, import->cpus ? import->cpus : 1);
    return buffer_take(&name);
}

static struct imported *find_or_add(struct import *import, const char *scope, const char *name)
{
    char *identity = xprintf("%zu:%s%s", strlen(scope), scope, name);
    struct imported *known = hash_get(&import->names, identity, strlen(identity), sizeof *known);
    free(identity);
    if (!known->name)
        known->name = new_name(import, name);
    return known;
}

const char *import_name(struct import *import, const char *scope, const char *name)
{
    return find_or_add(import, scope, name)->name;
}

/* A gate misses a benchmark that always fails. One that also has results needs a line to say so. */
static void record(struct import *import, struct imported *known, enum imported_runs runs)
{
    if ((known->runs | runs) == (RUNS_MEASURED | RUNS_FAILED) && !(known->runs & runs))
        buffer_printf(&import->lines, "--- FAIL: %s\n", known->name);
    known->runs |= runs;
}

void import_add(struct import *import, const char *scope, const char *name, struct result *result)
{
    struct imported *known = find_or_add(import, scope, name);
    result->name = xstrdup(known->name);
    if (result->count) {
        result_format_digits(result, 0, IMPORTED_DIGITS, &import->lines);
        record(import, known, RUNS_MEASURED);
    }
    result_free(result);
}

void import_failure(struct import *import, const char *scope, const char *name)
{
    record(import, find_or_add(import, scope, name), RUNS_FAILED);
}

void import_free(struct import *import)
{
    for (struct imported *known = hash_first(&import->names); known; known = hash_next(known))
        free(known->name);
    hash_free(&import->names);
    hash_free(&import->uses);
    buffer_free(&import->lines);
    notes_free(&import->notes);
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

double number_at(const json_t *object, const char *key)
{
    return json_number_value(json_object_get(object, key));
}

const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}
