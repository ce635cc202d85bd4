/* The flags of a paired comparison. */
#include "cli/common/ab_flags.h"

#include "cli/common/outputs.h"
#include "cli/common/run_flags.h"
#include "cli/common/values.h"

#include <stdlib.h>

static bool flag_variable(const char *text, void *field, struct error *err)
{
    return (*text != '=' && strchr(text, '=')) ? flag_texts(text, field, err)
                                               : error_set(err, "expected KEY=VALUE");
}

static bool flag_key(const char *text, void *field, struct error *err)
{
    return (text[0] == '/' && text[1] && !strpbrk(text + 1, "/=,"))
               ? flag_text(text, field, err)
               : error_set(err, "expected one key of the names, such as /impl");
}

static bool flag_percentage(const char *text, void *field, struct error *err)
{
    char *end;
    *(double *)field = strtod(text, &end) / 100;
    return (strcmp(end, "%") == 0 && *(double *)field > 0) ||
           error_set(err, "expected a percentage above 0, such as 0.2%%");
}

static bool flag_alpha(const char *text, void *field, struct error *err)
{
    return (flag_number(text, field, err) && *(double *)field > 0 && *(double *)field < 1) ||
           error_set(err, "expected a number between 0 and 1, such as 0.05");
}

#define REQUEST(field) offsetof(struct ab_request, field)
#define AB(field) REQUEST(options.field)

static const struct flag ab_flags[] = {
    {"cc", "COMMAND", flag_texts, AB(sides.cc),
     "a compiler and its flags; give it twice, old then new"},
    {"cmd", "COMMAND", flag_texts, AB(sides.commands),
     "a whole command, run without a shell; give it twice, old then new"},
    {"git", "REV|OLD..NEW", flag_once, AB(sides.git),
     "build REV and the work tree, or two commits, in temporary checkouts; OLD...NEW starts at "
     "their merge base"},
    {"build", "COMMAND", flag_once, AB(sides.build), "with -git: what sh runs to build each side"},
    {"col", "/KEY", flag_key, AB(sides.column),
     "compare the values of this key in one program, the first as the base"},
    {"old-env", "K=V", flag_variable, AB(sides.env[OLD]),
     "set a variable for the old side; may be repeated"},
    {"new-env", "K=V", flag_variable, AB(sides.env[NEW]), "the same for the new side"},
    {"count", "N", flag_positive, AB(run.count),
     "fresh pairs of processes (default 10; 16 where cperf links; under a gate, until it decides)"},
    {"benchtime", "100ms|100x", flag_benchtime, AB(run.benchtime),
     "the slower side's time, or each side's iterations, in a pair (default 100ms, or less where "
     "pairs are many)"},
    {"warmup", "N", flag_count, AB(run.warmup),
     "run each -cmd N times first, unmeasured (at least 1)"},
    {"precision", "0.2%", flag_percentage, AB(precision),
     "add pairs until the interval of the time's change reaches no further to either side"},
    {"max-time", "DURATION", flag_duration, AB(max_time_ns),
     "the time for one benchmark under a gate (default 10s) or -precision (default 1m)"},
    {"alpha", "P", flag_alpha, AB(alpha),
     "the chance of a false alarm, and of a gate's false failure; intervals have confidence 1-P "
     "(default 0.01)"},
    {"format", "FORMAT", format_parse, REQUEST(format), "text (default), json or markdown"},
    {"save", "DIR", flag_output_folder, REQUEST(save),
     "write old.txt and new.txt there, for benchstat"},
    {"fail-above", "LIMITS", gate_parse, REQUEST(gate), GATE_FLAG_HELP},
    {0},
};

void ab_request_parse(struct ab_request *request, const struct command *command,
                      struct flag_set more, int argc, char **argv)
{
    struct ab_options *options = &request->options;
    *request = (struct ab_request){
        .options = {.run = run_options_default(), .alpha = 0.01, .gate = &request->gate},
        .format = &format_text};
    options->run.count = 0;
    options->run.benchtime = (struct benchtime){0};
    const struct flag_set sets[] = {
        more,
        {ab_flags, request},
        {command_flags, &options->sides.command},
        {runner_flags, &options->run},
        {counter_flags, &options->run.counters},
        {0},
    };
    struct operands operands;
    flags_parse(command, more.flags ? sets : sets + 1, argc, argv, &operands);
    options->sides.files = operands.items;
    options->sides.file_count = operands.count;
    options->sides.link_args = operands.tail;
}

void ab_request_free(struct ab_request *request)
{
    strings_free(&request->options.sides.cc);
    strings_free(&request->options.sides.env[OLD]);
    strings_free(&request->options.sides.env[NEW]);
    strings_free(&request->options.sides.commands);
    params_free(&request->options.sides.command.params);
    gate_free(&request->gate);
}
