/* cperf compare: benchstat's tables, what the counters say, and the gate. */
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/values.h"
#include "report/comment/compare_comment.h"
#include "report/compare_report.h"
#include "report/gate_report.h"

struct compare_options {
    struct arrangement arrangement;
    double alpha, confidence;
    const struct report_format *format;
    struct gate gate;
};

static bool flag_probability(const char *text, void *field, struct error *err)
{
    return (flag_number(text, field, err) && *(double *)field <= 1) ||
           error_set(err, "expected a number from 0 to 1");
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
    {"format", "FORMAT", format_parse_for_tables, FIELD(format),
     "text (the default), csv, json or markdown"},
    {"fail-above", "LIMITS", gate_parse, FIELD(gate), GATE_FLAG_HELP},
    {0},
};

static void print_problems(const struct samples *samples)
{
    for (size_t i = 0; i < samples->problems.count; i++)
        console_aside("%s", samples->problems.items[i]);
    if (samples->problem_count > samples->problems.count)
        console_aside("And %zu more such problems",
                      samples->problem_count - samples->problems.count);
}

static int compare_and_report(const struct compare_options *options,
                              struct file_comparison *comparison, const struct strings *files)
{
    struct error err;
    bool ok = files_read(comparison, files, &err);
    print_problems(comparison->samples);
    if (!ok)
        return command_failed(&compare_command, &err);
    bool passed = files_compare(comparison, options->alpha, options->confidence);
    struct buffer out = {0}, aside = {0};
    if (options->format == &format_markdown)
        compare_comment(comparison, &out);
    else
        compare_report(comparison, options->format, &out, &aside);
    int status = command_print(&compare_command, &out, passed ? EXIT_FINE : EXIT_GATE);
    console_aside_lines(&aside);
    console_notes(&comparison->notes);
    gate_text(comparison->gate, &aside);
    console_aside_lines(&aside);
    return status;
}

static int compare_main(int argc, char **argv)
{
    struct compare_options options = {
        .arrangement = {".config", ".fullname", ".file", .ignore = "", .filter = "*"},
        .alpha = 0.05,
        .confidence = 0.95,
        .format = &format_text,
    };
    struct operands operands;
    flags_parse(&compare_command, (struct flag_set[]){{compare_flags, &options}, {0}}, argc, argv,
                &operands);
    const struct strings files = {operands.items, operands.count};
    struct error err;
    struct file_comparison comparison = {samples_new(&options.arrangement, &err),
                                         .gate = &options.gate};
    int status;
    if (!comparison.samples)
        status = command_misused(&compare_command, "%s", err.text);
    else if (files.count == 0)
        status = command_misused(&compare_command, "name the files, or - for standard input");
    else
        status = compare_and_report(&options, &comparison, &files);
    file_comparison_free(&comparison);
    gate_free(&options.gate);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .summary = "compare files of results, as benchstat does, and gate on regressions",
    .usage = "cperf compare [flags] [LABEL=]FILE...",
    .details = "FILE is in Go's benchmark format, or from go test -json; - is standard input.\n"
               "KEYS is a list of .name, .fullname, .file, .config, /KEY of a name, or a config\n"
               "key, each with an optional order: @alpha, @num or @(VALUE...).",
    .example = "cperf compare old.txt new.txt\n"
               "cperf compare -col /impl results.txt\n"
               "cperf compare -fail-above 'ns/op=2%,allocs/op=0' -format markdown old.txt new.txt",
    .main = compare_main,
};
