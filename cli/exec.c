/* `cperf exec`: a whole command, measured as a benchmark is. */
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/run_flags.h"
#include "cli/common/values.h"
#include "cli/measure.h"
#include "report/timeline.h"
#include "runner/run/timeline_pass.h"
#include "runner/target/command.h"

#include <stdlib.h>

struct exec_options {
    struct command_line command;
    struct command_options shared;
    struct run_options run;
    bool timeline, quiet;
};

#define AT(field) offsetof(struct exec_options, field)

static const struct flag exec_flags[] = {
    {"count", "N", flag_positive, AT(run.count),
     "run the command N times, a line for each (default 1)"},
    {"warmup", "N", flag_count, AT(run.warmup), "run it N times before that, unmeasured"},
    {"ops", "N", flag_positive, AT(command.ops),
     "one run does N operations: divide the /op units by N"},
    {"timeline", NULL, flag_bool, AT(timeline),
     "run it once more, and chart CPU, RSS and threads over time, and where the memory was at its "
     "peak"},
    {"quiet", NULL, flag_bool, AT(quiet), "discard the command's standard output"},
    {"timeout", "DURATION", flag_duration, AT(run.timeout_ns),
     "fail a run that takes longer than this"},
    {0},
};

static int show_timeline(const struct program *program, const struct run_options *options)
{
    struct timeline timeline = {0};
    struct notes notes = {0};
    struct buffer chart = {0};
    struct error err;
    bool ok = timeline_record(program, options, &timeline, &notes, &err);
    if (ok && timeline.count > 0)
        timeline_draw(&timeline, &chart);
    console_aside_lines(&chart);
    console_notes(&notes);
    notes_free(&notes);
    free(timeline.moments);
    return ok ? EXIT_FINE : command_failed(&exec_command, &err);
}

static bool check(const struct exec_options *options, struct error *err)
{
    struct strings words = {0};
    strings_add_all(&words, (const char *const *)options->command.argv);
    bool ok = (words.count || error_set(err, "name a command to run, after --")) &&
              command_options_check(&options->shared, &words, err);
    strings_free(&words);
    return ok && (!options->timeline || params_combinations(&options->shared.params) == 1 ||
                  error_set(err, "-timeline charts one command; give -param one value"));
}

static int measure(struct exec_options *options)
{
    struct command_line *command = &options->command;
    struct error err;
    struct notes notes = {0};
    if (!check(options, &err))
        return command_misused(&exec_command, "%s", err.text);
    bool has_input = command_input_open(&options->shared, &command->in_fd, &notes, &err);
    console_notes(&notes);
    notes_free(&notes);
    if (!has_input)
        return command_failed(&exec_command, &err);
    char *name = command_usual_name(command->argv, &options->shared.params);
    struct program *program = command_program_new(command, name, NULL, &err);
    free(name);
    if (!program)
        return command_misused(&exec_command, "%s", err.text);
    options->run.benchtime.iterations = command->ops;
    options->run.single = program->count == 1;
    int status =
        command_measure(&exec_command, &(struct run_subject){.program = program}, &options->run);
    if (status == EXIT_FINE && options->timeline)
        status = show_timeline(program, &options->run);
    program_free(program);
    return status;
}

static int exec_main(int argc, char **argv)
{
    struct exec_options options = {.command = {.ops = 1, .options = &options.shared},
                                   .run = run_options_single()};
    const struct flag_set sets[] = {
        {exec_flags, &options},
        {command_flags, &options.shared},
        {counter_flags, &options.run.counters},
        {cpu_profile_flags, &options.run.profiles},
        {count_profile_flags, &options.run.profiles},
        {0},
    };
    struct operands operands;
    flags_parse(&exec_command, sets, argc, argv, &operands);
    options.command.argv = operands.items;
    options.command.output = options.quiet ? OUTPUT_ONLY_ERRORS : OUTPUT_SHOWN;
    int status = measure(&options);
    params_free(&options.shared.params);
    return status;
}

const struct command exec_command = {
    .name = "exec",
    .summary = "measure a whole command, in a benchmark's units",
    .usage = "cperf exec [flags] -- COMMAND [ARG...]",
    .details =
        "No shell is used. Each run reads a file on standard input from its start; a pipe needs\n"
        "-stdin -. The command's output goes to standard error.\n"
        "A run that exits with a status other than 0, or by a signal, is a failure.",
    .example = "cperf exec -count 6 -warmup 1 -quiet -- gzip -c big.tar\n"
               "cperf exec -param level=1,6,9 -stdin big.tar -quiet -- gzip -{level}\n"
               "cperf exec -timeline -cpuprofile cpu.pb.gz -- python3 report.py",
    .stop_at_operand = true,
    .main = exec_main,
};
