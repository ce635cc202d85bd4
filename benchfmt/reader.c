/* Parses lines of benchfmt in place. Problems are worded as benchstat words them. */
#include "benchfmt/reader.h"

#include "base/memory.h"
#include "benchfmt/go_events.h"
#include "benchfmt/utf8.h"

#include <ctype.h>
#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#define LINE_SPLIT "has a result line that other output split"

struct benchfmt_reader {
    record_handler *handler;
    void *context;
    struct line_splitter file;
    struct go_events events;
    size_t line;
    bool unterminated;
    bool in_package;                 /* it has printed config or results */
    bool package_failed, any_failed; /* so a later FAIL only sums up */
    struct buffer failed;            /* the name in the latest failure of this package */
    struct buffer started;           /* a name that figures have yet to follow */
    size_t started_line;
    size_t bad_ending; /* its line, until a result, PASS or FAIL follows */
    struct measurement values[VALUES_LIMIT];
};

static void emit(struct benchfmt_reader *reader, struct record record)
{
    record.line = record.line ? record.line : reader->line;
    record.unterminated = reader->unterminated;
    reader->handler(reader->context, &record);
}

static void complain(struct benchfmt_reader *reader, const char *problem)
{
    emit(reader, (struct record){.kind = RECORD_PROBLEM, .value = problem});
}

/* Says it once for a benchmark, and not again for the parents that fail with it. */
static void fail(struct benchfmt_reader *reader, const char *name, const char *cause, size_t line)
{
    const char *latest = buffer_text(&reader->failed);
    name = name && *name ? name : NULL;
    if (!name || !starts_with(latest, name) || !strchr("/", latest[strlen(name)])) {
        emit(reader, (struct record){RECORD_FAILURE, line, .key = name, .value = cause,
                                     .before_config = !reader->in_package});
        buffer_clear(&reader->failed);
        buffer_puts(&reader->failed, name ? name : "");
    }
    buffer_clear(&reader->started);
    reader->package_failed = reader->any_failed = true;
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

/*
 * A benchmark's name and a tab come before it runs, so whatever happens in it lands after them.
 * A name and other text may be just a line of a log, unless figures turn up without a name.
 */
static void lacks_figures(struct benchfmt_reader *reader, const char *name, const char *cause)
{
    if (islower((unsigned char)name[strlen("Benchmark")]))
        return;
    buffer_clear(&reader->started);
    buffer_puts(&reader->started, name);
    reader->started_line = reader->line;
    if (cause)
        fail(reader, name, cause, reader->line);
}

/* `field` stands in place of the count. NULL if nothing shows that a result was meant. */
static const char *cause_of(const char *problem, const char *field, const char *rest, bool tabbed,
                            bool unterminated)
{
    if (!*field)
        return tabbed || unterminated ? LINE_CUT_OFF : NULL;
    if (isdigit((unsigned char)*field) && (unterminated || starts_with(problem, "missing")))
        return LINE_CUT_OFF;
    if (strcmp(field, "---") == 0 && starts_with(rest, "FAIL"))
        return "failed";
    return strcmp(field, "panic:") == 0 ? "crashed" : tabbed ? LINE_SPLIT : NULL;
}

static void parse_result(struct benchfmt_reader *reader, char *rest)
{
    const char *tab = strchr(rest, '\t');
    struct result result = {.name = next_field(&rest), .values = reader->values};
    bool bare =
        rest == result.name + strlen(result.name); /* as `go test -v` announces each benchmark */
    const char *count = next_field(&rest), *problem = parse_iterations(count, &result.iterations);
    if (problem || (problem = parse_values(rest, &result))) {
        if (!bare)
            complain(reader, problem);
        lacks_figures(reader, result.name,
                      cause_of(problem, count, rest, tab && tab < count, reader->unterminated));
        return;
    }
    reader->in_package = true;
    reader->bad_ending = 0;
    buffer_clear(&reader->started);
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
    reader->in_package |= kind == RECORD_CONFIG && strcmp(key, "pkg") == 0;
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

/* A bare FAIL ends a package's output, and a FAIL with its name has yet to follow. */
static void end_package(struct benchfmt_reader *reader, bool fail_follows)
{
    reader->package_failed = fail_follows;
    reader->in_package = false;
    reader->bad_ending = 0;
    buffer_clear(&reader->failed);
    buffer_clear(&reader->started);
}

static char *word_at(const char *text)
{
    text += strspn(text, " \t");
    return xstrndup(text, strcspn(text, " \t\033"));
}

/* A count, a tab and a value for each op, as they follow a name. */
static bool is_figures(const char *text)
{
    int end = 0;
    return sscanf(text, "%*[0-9]%*1[\t] %*[0-9.] %*[^/ ]/op%n", &end) == 0 && end;
}

/* What Go's runtime prints as it dies. */
static bool is_crash(const char *text)
{
    return starts_with(text, "panic: ") || starts_with(text, "fatal error: ") ||
           starts_with(text, "SIGSEGV: ") || starts_with(text, "SIGABRT: ");
}

/* These may be the last words of a run, and may be just a line of its log. */
static bool is_bad_ending(const char *text)
{
    return starts_with(text, "exit status ") || starts_with(text, "signal: ") ||
           starts_with(text, "*** Test killed") || starts_with(text, "PC=0x") ||
           (starts_with(text, "goroutine ") && strstr(text, " [running"));
}

/* Looks in any other line for what `go test` and `cperf run` say when results are lost. */
static void find_failure(struct benchfmt_reader *reader, const char *text)
{
    const char *started = reader->started.size ? reader->started.data : NULL;
    const char *start = text + strspn(text, " \t"), *inner = strstr(start, "Benchmark");
    const char *mark = strstr(start, "--- FAIL:");
    bool has_figures = strstr(start, "/op");
    if (*start == '#')
        return;
    /* An indented line is a message of b.Log, which may quote anything. */
    if (mark && (start == text || start == mark)) {
        char *name = word_at(mark + strlen("--- FAIL:"));
        fail(reader, name, "failed", 0);
        free(name);
    } else if (is_crash(text)) {
        fail(reader, started, "crashed", 0);
    } else if (starts_with(text, "FAIL") && strchr(" \t", text[4])) {
        char *package = word_at(text + 4);
        if (!(*package ? reader->package_failed : reader->any_failed))
            fail(reader, started ? started : package, "failed", 0);
        end_package(reader, !*package && reader->package_failed);
        free(package);
    } else if (starts_with(text, "PASS") || starts_with(text, "ok ")) {
        end_package(reader, false);
    } else if (has_figures && started && isdigit((unsigned char)*start) && !inner &&
               (strstr(start, " ns/op") || is_figures(start))) {
        fail(reader, started, LINE_SPLIT, reader->started_line);
    } else if (has_figures && inner && (start == text || start == inner) && strchr(inner, '\t')) {
        char *name = word_at(inner);
        fail(reader, name, "has a result line that starts with other output", 0);
        free(name);
    } else if (!reader->package_failed && is_figures(start)) {
        fail(reader, NULL, LINE_SPLIT, 0);
    } else if (!reader->bad_ending && is_bad_ending(text)) {
        reader->bad_ending = reader->line;
    }
}

static void parse_line(struct benchfmt_reader *reader, char *text)
{
    if (starts_with(text, "Benchmark")) {
        parse_result(reader, text);
        return;
    }
    find_failure(reader, text);
    if (islower((unsigned char)*text))
        parse_config(reader, text);
    else if (starts_with(text, "# "))
        parse_comment(reader, text + 2);
    else if (*text == 'U' && strcmp(next_field(&text), "Unit") == 0)
        parse_unit(reader, text);
}

static bool take_event_line(void *context, char *text, size_t number, struct error *err)
{
    (void)err;
    struct benchfmt_reader *reader = context;
    reader->line = number;
    reader->unterminated = reader->events.text.unterminated;
    parse_line(reader, text);
    return true;
}

static bool take_file_line(void *context, char *text, size_t number, struct error *err)
{
    struct benchfmt_reader *reader = context;
    bool is_json = *text != 'B' && text[strspn(text, " \t")] == '{', taken = false;
    if (is_json && !go_events_add(&reader->events, text, number, &taken, err))
        return false;
    reader->line = number;
    reader->unterminated = reader->file.unterminated;
    if (is_json && !taken && reader->events.seen)
        fail(reader, NULL, "has a JSON event that is cut off or garbled", 0);
    else if (!taken)
        parse_line(reader, text);
    return true;
}

/* Reads the file if `path` is not NULL, and else the bytes. */
static bool read_records(const char *path, const char *data, size_t size, record_handler *handler,
                         void *context, struct error *err)
{
    struct benchfmt_reader reader = {handler, context,
                                     .file = {.handler = take_file_line, .context = &reader},
                                     .events = {.handler = take_event_line, .context = &reader}};
    bool ok = path ? lines_read(&reader.file, path, err)
                   : lines_finish(&reader.file, lines_feed(&reader.file, data, size, err), err);
    ok = go_events_finish(&reader.events, ok, err);
    if (ok && reader.bad_ending && !reader.package_failed)
        fail(&reader, buffer_text(&reader.started), "crashed", reader.bad_ending);
    buffer_free(&reader.failed);
    buffer_free(&reader.started);
    return ok;
}

bool benchfmt_parse(const char *data, size_t size, record_handler *handler, void *context,
                    struct error *err)
{
    return read_records(NULL, data, size, handler, context, err);
}

bool benchfmt_read(const char *path, record_handler *handler, void *context, struct error *err)
{
    return read_records(path, NULL, 0, handler, context, err);
}
