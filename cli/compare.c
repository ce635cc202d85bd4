/* cperf compare: benchstat's tables, what the counters say, and the gate. */
#include "analysis/compare/remarks.h"
#include "analysis/compare/table_gate.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/values.h"
#include "report/escape.h"
#include "report/table_format.h"

#include <string.h>
#include <unistd.h>

/* All that there is to say, in no format yet. */
struct outcome {
    const struct tables *tables;
    const struct gate *gate;
    struct strings splits, warnings, notes;
};

/* Fills standard output and standard error. */
typedef void formatter(const struct outcome *outcome, struct buffer *out, struct buffer *aside);

struct compare_options {
    struct arrangement arrangement;
    double alpha, confidence;
    formatter *format;
    struct gate gate;
};

static void as_text(const struct outcome *outcome, struct buffer *out, struct buffer *aside)
{
    (void)aside;
    tables_text(outcome->tables, out);
    for (size_t i = 0; i < outcome->splits.count; i++)
        buffer_printf(out, "%s%s\n", i ? "" : "\n", outcome->splits.items[i]);
}

static void as_csv(const struct outcome *outcome, struct buffer *out, struct buffer *aside)
{
    tables_csv(outcome->tables, out, aside);
}

/* The readers of a pull request do not see standard error, so this has everything. */
static void as_markdown(const struct outcome *outcome, struct buffer *out, struct buffer *aside)
{
    (void)aside;
    gate_markdown(outcome->gate, out);
    markdown_list(out, "Warnings", &outcome->warnings);
    tables_markdown(outcome->tables, out);
    markdown_list(out, "Changes of time", &outcome->splits);
    markdown_list(out, "Notes", &outcome->notes);
}

static bool flag_format(const char *text, void *field, struct error *err)
{
    static const struct {
        const char *name;
        formatter *format;
    } formats[] = {{"text", as_text}, {"csv", as_csv}, {"markdown", as_markdown}};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        if (strcmp(text, formats[i].name) == 0) {
            *(formatter **)field = formats[i].format;
            return true;
        }
    }
    return error_set(err, "want text, csv or markdown");
}

static bool flag_probability(const char *text, void *field, struct error *err)
{
    return (flag_number(text, field, err) && *(double *)field <= 1) ||
           error_set(err, "want a number from 0 to 1");
}

#define FIELD(name) offsetof(struct compare_options, name)

static const struct flag compare_flags[] = {
    {"table", "KEYS", flag_text, FIELD(arrangement.table),
     "make a table for each value of these keys (default .config)"},
    {"row", "KEYS", flag_text, FIELD(arrangement.row),
     "make a row for each value of these keys (default .fullname)"},
    {"col", "KEYS", flag_text, FIELD(arrangement.col),
     "make a column for each value of these keys; the first is the base (default .file)"},
    {"ignore", "KEYS", flag_text, FIELD(arrangement.ignore), "overlook differences in these keys"},
    {"filter", "QUERY", flag_text, FIELD(arrangement.filter),
     "keep what matches, as in '.name:/Sum/ -/impl:loop .unit:(ns/op OR B/op)'"},
    {"alpha", "P", flag_probability, FIELD(alpha),
     "a change is significant if its p-value is at most this (default 0.05)"},
    {"confidence", "LEVEL", flag_probability, FIELD(confidence),
     "the confidence level of each median's interval (default 0.95)"},
    {"format", "FORMAT", flag_format, FIELD(format), "text (the default), csv or markdown"},
    {"fail-above", "LIMITS", gate_parse, FIELD(gate), GATE_FLAG_HELP},
    {0},
};

/* What follows "label=". A file that exists under a name with "=" in it is taken whole. */
static const char *path_of(const char *word)
{
    const char *equals = strchr(word, '=');
    if (!equals || (access(word, F_OK) == 0 && access(equals + 1, F_OK) != 0))
        return word;
    return equals + 1;
}

/* A path that is given twice without a label gets "#0" and "#1", so that it has two columns. */
static char *label_of(const struct strings *words, size_t index)
{
    const char *word = words->items[index], *path = path_of(word);
    if (path != word)
        return xstrndup(word, (size_t)(path - word - 1));
    size_t before = 0, all = 0;
    for (size_t i = 0; i < words->count; i++) {
        bool same = strcmp(words->items[i], word) == 0;
        all += same;
        before += same && i < index;
    }
    return all > 1 ? xprintf("%s#%zu", word, before) : xstrdup(word);
}

static bool read_files(struct samples *samples, const struct strings *words, struct error *err)
{
    bool ok = true;
    for (size_t i = 0; i < words->count && ok; i++) {
        char *label = label_of(words, i);
        ok = samples_read(samples, path_of(words->items[i]), label, err);
        free(label);
    }
    for (size_t i = 0; i < samples->problems.count; i++)
        console_log("%s", samples->problems.items[i]);
    if (samples->problem_count > samples->problems.count)
        console_log("And %zu more such problems", samples->problem_count - samples->problems.count);
    if (ok && !samples->first)
        return error_set(err, "no result is left after -filter and any lists of values");
    return ok;
}

static bool print_outcome(const struct outcome *outcome, formatter *format, struct error *err)
{
    struct buffer out = {0}, aside = {0};
    format(outcome, &out, &aside);
    bool ok = console_write(&out, err);
    buffer_free(&out);
    console_log_lines(&aside);
    for (size_t i = 0; i < outcome->notes.count; i++)
        note("%s", outcome->notes.items[i]);
    for (size_t i = 0; i < outcome->warnings.count; i++)
        warning("%s", outcome->warnings.items[i]);
    gate_text(outcome->gate, &aside);
    console_log_lines(&aside);
    return ok;
}

static int compare_files(struct compare_options *options, struct samples *samples,
                         const struct strings *words)
{
    struct error err;
    if (!read_files(samples, words, &err))
        return command_failed(&compare_command, &err);
    struct tables *tables = tables_new(samples, options->alpha, options->confidence);
    struct outcome outcome = {.tables = tables, .gate = &options->gate};
    remark_on_time(tables, &outcome.splits);
    remark_on_sources(tables, &outcome.warnings);
    remark_on_origins(tables, &outcome.notes);
    remark_on_separation(tables, options->arrangement.ignore, &outcome.notes);
    tables_judge(tables, &options->gate);
    int status = gate_finish(&options->gate) ? EXIT_FINE : EXIT_GATE;
    if (!print_outcome(&outcome, options->format, &err))
        status = command_failed(&compare_command, &err);
    strings_free(&outcome.splits);
    strings_free(&outcome.warnings);
    strings_free(&outcome.notes);
    tables_free(tables);
    return status;
}

static int compare_main(int argc, char **argv)
{
    struct compare_options options = {
        .arrangement = {".config", ".fullname", ".file", .ignore = "", .filter = "*"},
        .alpha = 0.05,
        .confidence = 0.95,
        .format = as_text,
    };
    struct operands operands;
    flags_parse(&compare_command, (struct flag_set[]){{compare_flags, &options}, {0}}, argc, argv,
                &operands);
    struct strings words = {0};
    strings_extend(&words, &(struct strings){operands.items, operands.count});
    strings_extend(&words, &(struct strings){operands.tail, operands.tail_count});
    struct error err;
    struct samples *samples = samples_new(&options.arrangement, &err);
    int status;
    if (!samples)
        status = command_misused(&compare_command, "%s", err.text);
    else if (words.count == 0)
        status = command_misused(&compare_command, "name the files, or - for standard input");
    else
        status = compare_files(&options, samples, &words);
    samples_free(samples);
    strings_free(&words);
    gate_free(&options.gate);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "compare files of results, as benchstat does, and gate on regressions",
    .usage = "cperf compare [flags] [LABEL=]FILE...",
    .details = "FILE is in Go's benchmark format; - is standard input. KEYS is a list of .name,\n"
               ".fullname, .file, .config, /KEY of a name, or a config key, each with an optional\n"
               "order: @alpha, @num or @(VALUE...).",
    .example = "cperf compare old.txt new.txt\n"
               "cperf compare -col /impl results.txt\n"
               "cperf compare -fail-above 'ns/op=2%,allocs/op=0' -format markdown old.txt new.txt",
    .main = compare_main,
};
