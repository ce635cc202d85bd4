/* `cperf exec`: a whole command, measured as a benchmark is. */
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/measure.h"
#include "cli/run_flags.h"
#include "cli/values.h"
#include "report/timeline.h"
#include "runner/process/input.h"
#include "runner/run/timeline_pass.h"
#include "runner/target/command.h"

#include <stdlib.h>

struct exec_options {
    struct command_line command;
    struct run_options run;
    const char *name, *input;
    bool timeline;
};

#define AT(field) offsetof(struct exec_options, field)

static const struct flag exec_flags[] = {
    {"count", "N", flag_positive, AT(run.count),
     "run the command N times, a line for each (default 1)"},
    {"warmup", "N", flag_count, AT(run.warmup), "run it N times before that, unmeasured"},
    {"name", "NAME", flag_text, AT(name),
     "name the lines BenchmarkNAME (default Exec/ and the program's name)"},
    {"ops", "N", flag_positive, AT(command.ops),
     "one run does N operations: divide the /op units by N"},
    {"timeline", NULL, flag_bool, AT(timeline),
     "run it once more, and chart CPU, RSS and threads over time, and where the memory was at its "
     "peak"},
    {"stdin", "FILE", flag_text, AT(input), INPUT_FLAG_HELP},
    {"quiet", NULL, flag_bool, AT(command.quiet), "discard the command's standard output"},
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

static int exec_main(int argc, char **argv)
{
    struct exec_options options = {.command.ops = 1, .run = run_options_single()};
    const struct flag_set sets[] = {
        {exec_flags, &options},
        {counter_flags, &options.run.counters},
        {cpu_profile_flags, &options.run.profiles},
        {count_profile_flags, &options.run.profiles},
        {0},
    };
    struct operands operands;
    flags_parse(&exec_command, sets, argc, argv, &operands);
    options.command.argv = operands.count ? operands.items : operands.tail;
    if (!options.command.argv[0])
        return command_misused(&exec_command, "name a command to run, after --");

    struct error err;
    struct notes notes = {0};
    bool has_input = input_open(options.input, &options.command.in_fd, &notes, &err);
    console_notes(&notes);
    notes_free(&notes);
    if (!has_input)
        return command_failed(&exec_command, &err);
    options.run.benchtime.iterations = options.command.ops;
    struct program *program = command_program_new(&options.command, options.name);
    int status =
        command_measure(&exec_command, &(struct run_subject){.program = program}, &options.run);
    if (status == EXIT_FINE && options.timeline)
        status = show_timeline(program, &options.run);
    program_free(program);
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
               "cperf exec -timeline -cpuprofile cpu.pb.gz -- python3 report.py",
    .stop_at_operand = true,
    .main = exec_main,
};
