/* Reads rows of "NAME  TIME  CPU  ITERATIONS  COUNTERS  LABEL", and passes over other lines. */
#include "benchfmt/import/gbench_console.h"

#include "base/memory.h"
#include "benchfmt/lines.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define BLANKS " \t"
#define USE_JSON "use --benchmark_format=json or --benchmark_out=FILE"

struct gbench_console {
    struct import *import;
    json_t *runs, *rows;   /* `rows` are those of the last run */
    struct buffer program; /* the latest "Running ./bench" */
    bool has_context; /* "Run on (...)" opens each run; it is on standard error, so may be absent */
    struct buffer columns; /* what follows "Iterations" in the header */
    bool after_header;
    struct buffer summarized; /* "NAME_", while the rows are the aggregates of NAME */
};

static char *skip_blanks(char *text)
{
    return text + strspn(text, BLANKS);
}

static void strip_colours(char *text)
{
    char *to = text;
    while (*text) {
        size_t length = starts_with(text, "\033[") ? 2 + strspn(text + 2, "0123456789;") : 0;
        if (length && isalpha((unsigned char)text[length]))
            text += length + 1;
        else
            *to++ = *text++;
    }
    *to = '\0';
}

/* Steps over "  4.80 ns". The time is NaN if its number is not plain, as with a decimal comma. */
static bool take_time(char **text, double *ns)
{
    char *number = skip_blanks(*text), *end, unit[4] = "";
    char *after = number + strspn(number, "0123456789.,e+"), *word = skip_blanks(after);
    size_t length = strcspn(word, BLANKS);
    if (!isdigit((unsigned char)*number) || word == after || length >= sizeof unit ||
        nanoseconds_in(memcpy(unit, word, length)) == 0)
        return false;
    double value = strtod(number, &end);
    *ns = end == after && isfinite(value) ? value * nanoseconds_in(unit) : NAN;
    *text = word + length;
    return true;
}

/* Steps over "28.5G", "1.5Ki" or "400u". `kilo` is what k, M and G multiply by without an i. */
static bool take_scaled(char **text, double kilo, double *value)
{
    static const char large[] = "kMGTPEZY", small[] = "munpfazy";
    char *end;
    *value = strtod(*text, &end);
    if (end == *text)
        return false;
    const char *up = *end ? strchr(large, *end == 'K' ? 'k' : *end) : NULL;
    const char *down = *end ? strchr(small, *end) : NULL;
    bool binary = up && end[1] == 'i';
    if (up || down)
        *value *= pow(binary ? 1024 : kilo, (double)(up ? up - large + 1 : small - down - 1));
    *text = end + (up || down) + binary;
    return true;
}

static bool take_word(char **text, const char *word)
{
    size_t length = strlen(word);
    bool found =
        starts_with(*text, word) && (!(*text)[length] || isblank((unsigned char)(*text)[length]));
    *text += found ? length : 0;
    return found;
}

static void set_counter(json_t *row, const char *name, double value)
{
    char *key = xprintf(" %s", name);
    json_object_set_new_nocheck(row, key, isfinite(value) ? json_real(value) : json_null());
    free(key);
}

/* A rate ends in "/s", and its inverse in "s". Bytes go by 1,024 even where no "i" says so. */
static bool take_counter(char **text, const char *name, json_t *row)
{
    double value;
    bool ok = take_scaled(text, strcmp(name, "bytes_per_second") == 0 ? 1024 : 1000, &value) &&
              (take_word(text, "") || take_word(text, "/s") || take_word(text, "s"));
    if (ok)
        set_counter(row, name, value);
    return ok;
}

/* "a=1 b c=2k/s". Counters are in the order of their names, so what breaks it is the label. */
static char *take_named_counters(char *text, json_t *row)
{
    char *last = xstrdup("");
    for (char *value; (value = strchr(text = skip_blanks(text), '=')); text = value) {
        char *name = xstrndup(text, (size_t)(value++ - text));
        bool is_counter = strcmp(name, last) > 0 && !isblank((unsigned char)*value) &&
                          take_counter(&value, name, row);
        free(last);
        last = name;
        if (!is_counter)
            break;
    }
    free(last);
    return text;
}

/* A column's name ends where its value does, which keeps a name with blanks whole. */
static char *take_tabular_counters(char *text, char *columns, json_t *row)
{
    enum { NARROWEST_COLUMN = 11 };
    while (text && *skip_blanks(columns)) {
        char *value = skip_blanks(text), *name = skip_blanks(columns);
        size_t width = (size_t)(value - text) + strcspn(value, BLANKS);
        bool aligned = width >= NARROWEST_COLUMN && strnlen(columns, width) == width &&
                       columns[width - 1] != ' ' && (columns[width] == ' ' || !columns[width]);
        columns =
            aligned && columns + width > name ? columns + width : name + strcspn(name, BLANKS);
        name = xstrndup(name, (size_t)(columns - name));
        text = take_counter(&value, name, row) ? value : NULL;
        free(name);
    }
    return text;
}

/* Before version 1.5 these two were not counters: "28.5GB/s  2.4G items/s", both by 1,024. */
static void take_old_rates(char *text, json_t *row)
{
    static const char *const rates[][2] = {{"B/s", "bytes_per_second"},
                                           {" items/s", "items_per_second"}};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        char *end = text;
        double value;
        if (take_scaled(&end, 1024, &value) && take_word(&end, rates[i][0])) {
            set_counter(row, rates[i][1], value);
            text = end;
        }
    }
}

static void start_run(struct gbench_console *console)
{
    json_t *run = json_object();
    json_object_set_new(run, "executable", json_string_nocheck(buffer_text(&console->program)));
    json_object_set_new(run, "benchmarks", console->rows = json_array());
    json_array_append_new(console->runs, run);
}

/*
 * A benchmark may be called BM_mean. A mean is followed by a median or a deviation with the same
 * count, and so are the statistics that a user adds.
 */
static bool is_aggregate(struct gbench_console *console, const char *name, double iterations)
{
    json_t *last = json_array_get(console->rows, json_array_size(console->rows) - 1);
    const char *before = text_at(last, "name"), *suffix = strrchr(before, '_');
    size_t stem = suffix ? (size_t)(suffix + 1 - before) : 0;
    if (number_at(last, "iterations") != iterations ||
        !starts_with(name, buffer_text(&console->summarized)))
        buffer_clear(&console->summarized);
    if (number_at(last, "iterations") == iterations && suffix && strcmp(suffix, "_mean") == 0 &&
        strncmp(name, before, stem) == 0 &&
        (!strcmp(name + stem, "median") || !strcmp(name + stem, "stddev"))) {
        json_object_set_new(last, "run_type", json_string("aggregate"));
        buffer_clear(&console->summarized);
        buffer_append(&console->summarized, name, stem);
    }
    return console->summarized.size > 0;
}

static json_t *add_row(struct gbench_console *console, const char *name, double iterations)
{
    /* With tabular counters a header may also come in mid-run, but not before its first name. */
    if (console->after_header && !console->has_context &&
        strcmp(name, text_at(json_array_get(console->rows, 0), "name")) == 0)
        start_run(console);
    console->after_header = false;
    json_t *row = json_pack("{s:s, s:f}", "run_type",
                            is_aggregate(console, name, iterations) ? "aggregate" : "iteration",
                            "iterations", iterations);
    json_object_set_new(row, "name", json_string_nocheck(name));
    json_array_append_new(console->rows, row);
    return row;
}

/* `text` follows the two times. Fails if the row is not whole. */
static bool add_result(struct gbench_console *console, const char *name, double real, double cpu,
                       char *text)
{
    char *count = skip_blanks(text);
    text = count + strspn(count, "0123456789");
    if (text == count || !take_word(&text, "") || !isfinite(real + cpu + strtod(count, NULL)))
        return false;
    json_t *row = add_row(console, name, strtod(count, NULL));
    json_object_set_new(row, "real_time", json_real(real));
    if (cpu > 0)
        json_object_set_new(row, "cpu_time", json_real(cpu));
    if (real == 0)
        json_object_set_new(row, GBENCH_UNUSABLE,
                            json_string("its time is printed as 0; " USE_JSON));
    const char *threads = strstr(name, "/threads:");
    if (threads && strtol(threads + strlen("/threads:"), NULL, 10) > 1)
        import_note(
            console->import,
            "with threads, ns/op is the time as printed, which from version 1.9 is over one "
            "thread's iterations; the text names no version, so for wall time over all "
            "iterations " USE_JSON);
    bool tabular = console->columns.size && !strstr(console->columns.data, "UserCounters...");
    text = tabular ? take_tabular_counters(text, console->columns.data, row)
                   : take_named_counters(text, row);
    if (text)
        take_old_rates(text, row);
    return text != NULL;
}

static bool take_void_row(struct gbench_console *console, char *text)
{
    static const char *const kinds[][3] = {
        {" ERROR OCCURRED: '", "error_occurred", "error_message"},
        {" SKIPPED: '", "skipped", "skip_message"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        char *mark = strstr(text, kinds[i][0]);
        if (!mark)
            continue;
        char *message = mark + strlen(kinds[i][0]), *quote = strrchr(message, '\'');
        if (quote)
            *quote = '\0';
        *mark = '\0';
        json_t *row = add_row(console, text_trim(text), 0);
        json_object_set_new(row, kinds[i][1], json_true());
        json_object_set_new(row, kinds[i][2], json_string_nocheck(message));
        return true;
    }
    return false;
}

/* A name may hold blanks, so the row's figures start at the first two times in a line. */
static bool take_row(struct gbench_console *console, char *text)
{
    for (char *gap = text; *(gap += strcspn(gap, BLANKS)); gap = skip_blanks(gap)) {
        char *rest = gap;
        double real, cpu;
        if (!take_time(&rest, &real))
            continue;
        if (take_time(&rest, &cpu)) {
            *gap = '\0';
            return add_result(console, text, real, cpu, rest);
        }
        /* A log line may tell a time too, but does not pad it. */
        if (skip_blanks(gap) - gap > 1 && !rest[strspn(rest, BLANKS "0123456789.")])
            return false;
    }
    return true;
}

static bool take_line(void *context, char *text, size_t number, struct error *err)
{
    struct gbench_console *console = context;
    strip_colours(text);
    text = text_trim(text);
    char *columns = starts_with(text, "Benchmark") ? strstr(text, " Iterations") : NULL;
    if (starts_with(text, "name,iterations,"))
        return error_set(err, "this is Google Benchmark's CSV, which is not read; " USE_JSON);
    if (starts_with(text, "\"benchmarks\":"))
        return error_set(err, "there is other text before the JSON; use --benchmark_out=FILE");
    if (columns && strstr(text, " Time ")) {
        buffer_clear(&console->columns);
        buffer_puts(&console->columns, columns + strlen(" Iterations"));
        console->after_header = true;
    } else if (starts_with(text, "Run on (")) {
        console->has_context = true;
        start_run(console);
    } else if (starts_with(text, "Running ")) {
        buffer_clear(&console->program);
        buffer_puts(&console->program, text);
    } else if (!take_void_row(console, text) && !take_row(console, text)) {
        return error_set(
            err, "line %zu is cut off, or is not like 'BM_Name  4.80 ns  4.79 ns  1000'; " USE_JSON,
            number);
    }
    return true;
}

json_t *gbench_console_parse(struct import *import, const char *data, size_t size,
                             struct error *err)
{
    struct gbench_console console = {.import = import, .runs = json_array()};
    start_run(&console);
    bool ok = lines_parse(data, size, take_line, &console, err);
    buffer_free(&console.program);
    buffer_free(&console.columns);
    buffer_free(&console.summarized);
    if (!ok)
        json_decref(console.runs);
    return ok ? console.runs : NULL;
}
