/* `cperf exec`: a whole command, measured as a benchmark is. */
#include "runner/run/exec.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "cli/commands.h"
#include "cli/run_flags.h"
#include "cli/values.h"
#include "cli/watched.h"
#include "runner/process/input.h"

#include <string.h>

#define AT(field) offsetof(struct exec_options, field)

static const struct flag exec_flags[] = {
    {"count", "N", flag_positive, AT(watch.count),
     "run the command N times, a line for each (default 1)"},
    {"warmup", "N", flag_count, AT(warmup), "run it N times before that, unmeasured"},
    {"name", "NAME", flag_text, AT(watch.name),
     "name the lines BenchmarkNAME (default Exec/ and the program's name)"},
    {"ops", "N", flag_positive, AT(ops), "one run does N operations: divide the /op units by N"},
    {"timeline", NULL, flag_bool, AT(timeline),
     "run it once more, and chart CPU, RSS and threads over time, and where the memory was at its "
     "peak"},
    {"stdin", "FILE", flag_text, AT(input), INPUT_FLAG_HELP},
    {"quiet", NULL, flag_bool, AT(quiet), "discard the command's standard output"},
    {"timeout", "DURATION", flag_duration, AT(timeout_ns),
     "fail a run that takes longer than this"},
    {0},
};

static bool measure(const void *options, struct watch *watch, struct error *err)
{
    return exec_measure(options, watch, err);
}

static int exec_main(int argc, char **argv)
{
    struct exec_options options = {.watch = {.kind = PROCESS_COMMAND, .count = 1}, .ops = 1};
    const struct flag_set sets[] = {
        {exec_flags, &options},
        {counter_flags, &options.watch.counters},
        {cpu_profile_flags, &options.watch.profiles},
        {0},
    };
    struct operands operands;
    flags_parse(&exec_command, sets, argc, argv, &operands);
    options.argv = operands.count ? operands.items : operands.tail;
    if (!options.argv[0])
        return command_misused(&exec_command, "name a command to run, after --");

    char *masked = secrets_mask_message(options.argv[0]);
    char *name = xprintf("Exec/%s", basename(masked));
    free(masked);
    if (!options.watch.name)
        options.watch.name = name;
    int status = command_watched(&exec_command, &options.watch, measure, &options);
    free(name);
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
