/* Imports what `cargo bench` prints with Rust's own harness, as text or as lines of JSON. */
#include "benchfmt/import/import.h"

#include "base/memory.h"
#include "base/random.h"
#include "benchfmt/lines.h"
#include "benchfmt/name.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t"

/*
 * A section is the output of one test program. Sections are repeats of one another if they have the
 * same target and list the same tests, which a first pass over the text finds out.
 */
struct libtest {
    struct import *import;
    struct buffer target;  /* from cargo's latest "Running" line */
    struct buffer pending; /* the name of a test whose outcome is still to come */
    bool surveying;
    uint64_t *listings; /* of each section: a hash of its tests' names, in any order */
    size_t section, section_count;
    bool headed;      /* the section has a first line; if not, it may be several runs */
    struct hash seen; /* how often each name has come in the section */
};

static void start_section(struct libtest *libtest, bool headed)
{
    if (libtest->surveying)
        (void)ARRAY_PUSH(libtest->listings, libtest->section_count);
    libtest->section++;
    libtest->headed = headed;
    hash_free(&libtest->seen);
}

static void list_test(struct libtest *libtest, const char *name)
{
    if (libtest->surveying && libtest->headed)
        libtest->listings[libtest->section - 1] += random_hash(name);
}

/* Call once for each outcome. */
static char *next_scope(struct libtest *libtest, const char *name)
{
    size_t *seen = hash_get(&libtest->seen, name, strlen(name), sizeof *seen);
    *seen += libtest->headed;
    return xprintf("%" PRIx64 " %zu %s", libtest->listings[libtest->section - 1],
                   *seen - libtest->headed, buffer_text(&libtest->target));
}

static void leave_out(struct libtest *libtest, const char *name, bool failed, const char *why)
{
    if (libtest->surveying)
        return;
    char *scope = next_scope(libtest, name);
    import_name(libtest->import, scope, name);
    if (failed)
        import_failure(libtest->import, scope, name);
    import_note(libtest->import, "%s is left out: %s", name, why);
    free(scope);
}

static void add_result(struct libtest *libtest, const char *name, double value, const char *unit,
                       double megabytes)
{
    if (libtest->surveying)
        return;
    if (value == 0) {
        leave_out(libtest, name, false,
                  "it reports 0, so it never iterated or was too quick to measure");
        return;
    }
    const char *slash = strchrnul(unit, '/');
    char *numerator = xstrndup(unit, (size_t)(slash - unit));
    double ns = strcmp(slash, "/iter") == 0 ? nanoseconds_in(numerator) : 0;
    free(numerator);
    struct buffer clean = {0};
    field_clean(&clean, ns > 0 ? "ns/op" : unit);
    struct result result = {.iterations = 1};
    result_set(&result, clean.data, ns > 0 ? value * ns : value);
    if (megabytes > 0)
        result_set(&result, "MB/s", megabytes);
    char *scope = next_scope(libtest, name);
    import_add(libtest->import, scope, name, &result);
    free(scope);
    buffer_free(&clean);
}

/* Takes "18,794.12". A comma needs three digits after it, so that "1,5" is not read as 15. */
static bool parse_grouped(char *text, double *value)
{
    char *to = text, *end;
    for (const char *from = text; *from; from++) {
        if (*from != ',')
            *to++ = *from;
        else if (strspn(from + 1, "0123456789") < 3 || memchr(text, '.', (size_t)(to - text)))
            return false;
    }
    *to = '\0';
    *value = strtod(text, &end);
    return isdigit((unsigned char)*text) && !*end && isfinite(*value);
}

/* "  1,234 ns/iter (+/- 56) = 810 MB/s" */
static bool parse_outcome(struct libtest *libtest, const char *name, char *text)
{
    char *rate = strstr(text, " = "), *rest;
    double value, megabytes = 0;
    if (!strstr(text, "(+/-"))
        return false;
    if (rate && strstr(rate, " MB/s") &&
        !parse_grouped(strtok_r(rate + 2, BLANKS, &rest), &megabytes))
        return false;
    char *number = strtok_r(text, BLANKS, &rest), *unit = strtok_r(NULL, BLANKS, &rest);
    if (!number || !unit || !parse_grouped(number, &value) || *unit == '(' ||
        isdigit((unsigned char)*unit))
        return false;
    add_result(libtest, name, value, unit, megabytes);
    return true;
}

/* Fails at a damaged result. A benchmark may print braces too. */
static bool take_json(struct libtest *libtest, const char *text)
{
    json_t *event = json_loads(text, JSON_DECODE_INT_AS_REAL, NULL);
    const char *type = text_at(event, "type"), *name = text_at(event, "name"),
               *outcome = text_at(event, "event");
    bool starts = strcmp(outcome, "started") == 0;
    if (strcmp(type, "suite") == 0)
        start_section(libtest, starts);
    else if (*name && !starts)
        list_test(libtest, name);
    /* In spite of its name, mib_per_second is in decimal megabytes. */
    bool is_bench = event ? strcmp(type, "bench") == 0
                          : strstr(text, "\"median\":") && strstr(text, "\"bench\"");
    bool whole = *name && json_is_number(json_object_get(event, "median"));
    if (is_bench && whole)
        add_result(libtest, name, number_at(event, "median"), "ns/iter",
                   number_at(event, "mib_per_second"));
    else if (*name && strcmp(outcome, "failed") == 0)
        leave_out(libtest, name, true, "it failed");
    json_decref(event);
    return !is_bench || whole;
}

/* "benches/a.rs (target/release/deps/a-5f0c)", without the hash, which changes with the build. */
static void take_target(struct libtest *libtest, const char *text)
{
    const char *hash = strrchr(text, '-');
    buffer_clear(&libtest->target);
    buffer_append(&libtest->target, text, hash ? (size_t)(hash - text) : strlen(text));
}

/* Returns what follows "test NAME ...", or the whole line if it does not start so. */
static char *take_name(struct libtest *libtest, char *text)
{
    char *dots = starts_with(text, "test ") ? strstr(text + 4, " ... bench:") : NULL;
    if (!dots && starts_with(text, "test "))
        dots = strstr(text + 4, " ...");
    if (!dots)
        return text;
    const char *name = text + 4, *end = dots;
    while (name < end && *name == ' ')
        name++;
    while (end > name && end[-1] == ' ')
        end--;
    buffer_clear(&libtest->pending);
    buffer_append(&libtest->pending, name, (size_t)(end - name));
    list_test(libtest, buffer_text(&libtest->pending));
    return dots + 4 + strspn(dots + 4, BLANKS);
}

/* "running 6 tests" */
static bool is_heading(const char *text)
{
    static const char word[] = "running ";
    const char *count = starts_with(text, word) ? text + strlen(word) : "";
    return isdigit((unsigned char)*count) &&
           starts_with(count + strspn(count, "0123456789"), " test");
}

/* The harness prints a name before it measures, so a log line can come between name and outcome. */
static bool take_line(void *context, char *text, size_t number, struct error *err)
{
    struct libtest *libtest = context;
    text = take_name(libtest, text + strspn(text, BLANKS));
    const char *name = buffer_text(&libtest->pending);
    if (*text == '{') {
        if (!take_json(libtest, text))
            return error_set(err, "line %zu is not JSON with a name and a number as median",
                             number);
    } else if (starts_with(text, "Running ") && strstr(text, "/deps/")) {
        take_target(libtest, text);
        start_section(libtest, true);
    } else if (is_heading(text) || starts_with(text, "test result: ")) {
        start_section(libtest, is_heading(text));
    } else if (*name && starts_with(text, "FAILED")) {
        leave_out(libtest, name, true, "it failed");
        buffer_clear(&libtest->pending);
    } else if (*name && starts_with(text, "bench:")) {
        if (!parse_outcome(libtest, name, text + 6))
            return error_set(err,
                             "line %zu: the result of %s is not like '1,234.5 ns/iter (+/- 6)'",
                             number, name);
        buffer_clear(&libtest->pending);
    }
    return true;
}

bool import_libtest(struct import *import, const char *data, size_t size, struct error *err)
{
    struct libtest libtest = {.import = import};
    bool ok = true;
    for (int pass = 0; ok && pass < 2; pass++) {
        libtest.surveying = pass == 0;
        libtest.section = 0;
        start_section(&libtest, false);
        ok = lines_parse(data, size, take_line, &libtest, err);
        buffer_free(&libtest.target);
        buffer_free(&libtest.pending);
    }
    hash_free(&libtest.seen);
    free(libtest.listings);
    return ok;
}
