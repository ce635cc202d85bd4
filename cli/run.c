/* `cperf run`, and `cperf` alone, which runs the built-in benchmarks. */
#include "cli/commands.h"
#include "cli/common/outputs.h"
#include "cli/common/run_flags.h"
#include "cli/common/values.h"
#include "cli/gbench.h"
#include "cli/measure.h"
#include "runner/process/install.h"

#include <stdlib.h>

struct run_request {
    struct run_options options;
    struct build build;
    struct operands operands;
};

static const struct flag build_flags[] = {
    {"cc", "COMMAND", flag_text, offsetof(struct build, cc),
     "the compiler and its flags, for source files (default 'cc -O2'; -g is added)"},
    {"o", "FILE", flag_program_output, offsetof(struct build, output),
     "keep the program that is built"},
    {0},
};

static const struct flag heap_flags[] = {
    {"memprofile", "FILE", flag_output, offsetof(struct profile_options, heap_path),
     "write a heap profile, for pprof"},
    {"memprofilerate", "BYTES", flag_positive, offsetof(struct profile_options, heap_rate),
     "mean bytes between heap samples (default 524288; 1 is exact)"},
    {"memstats", NULL, flag_bool, offsetof(struct profile_options, memstats),
     "add peak-B, leaked-B/op and stack-B"},
    {0},
};

static bool is_source(const struct run_request *request)
{
    return request->operands.count > 0 && build_takes(request->operands.items[0]);
}

static bool check_operands(const struct run_request *request, bool builtin, struct error *err)
{
    const struct operands *operands = &request->operands;
    if (builtin && operands->count)
        return error_set(err, "to run %s, type: cperf run [flags] %s", operands->items[0],
                         operands->items[0]);
    if (!builtin && !operands->count)
        return error_set(err, "name a benchmark binary or source files");
    bool links = operands->tail_count && !gbench_is_direct();
    if (!is_source(request) && (request->build.cc || request->build.output || links))
        return error_set(err, "-cc, -o and arguments after -- are for source files");
    for (size_t i = 1; i < operands->count; i++)
        if (!is_source(request) || !build_takes(operands->items[i]))
            return error_set(err, "unexpected argument \"%s\": give one binary, or source files",
                             operands->items[i]);
    return true;
}

/* A flag that is not given leaves its value to a Google Benchmark suite, or to the default. */
static void parse_flags(const struct flag_set *sets, int argc, char **argv,
                        struct run_request *request)
{
    struct run_options *options = &request->options, defaults = *options;
    options->benchtime = (struct benchtime){0};
    options->count = UINT64_MAX;
    flags_parse(&run_command, sets, argc, argv, &request->operands);
    options->suite_sets_benchtime = !options->benchtime.ns && !options->benchtime.iterations;
    options->suite_sets_count = options->count == UINT64_MAX;
    if (options->suite_sets_benchtime)
        options->benchtime = defaults.benchtime;
    if (options->suite_sets_count)
        options->count = defaults.count;
}

static int run(int argc, char **argv, bool builtin)
{
    struct run_request request = {.options = run_options_default()};
    struct run_options *options = &request.options;
    const struct flag_set sets[] = {
        {runner_flags, options},
        {counter_flags, &options->counters},
        {cpu_profile_flags, &options->profiles},
        {count_profile_flags, &options->profiles},
        {heap_flags, &options->profiles},
        {build_flags, &request.build},
        {0},
    };
    gbench_take_flags(&argc, argv);
    options->list = gbench_lists_tests() ? "" : NULL;
    parse_flags(sets, argc, argv, &request);
    struct error err;
    if (!check_operands(&request, builtin, &err))
        return command_misused(&run_command, "%s", err.text);

    char *own = builtin ? install_path(BUILTIN_BENCHMARKS, &err) : NULL;
    if (builtin && !own)
        return command_failed(&run_command, &err);
    request.build.files = request.operands.items;
    request.build.link_args = request.operands.tail;
    request.build.echo = options->verbose ? options->echo : NULL;
    struct run_subject subject = {.build = is_source(&request) ? &request.build : NULL,
                                  .path = builtin ? own : request.operands.items[0],
                                  .arguments = request.operands.tail};
    int status = command_measure(&run_command, &subject, options);
    free(own);
    return status;
}

static int run_main(int argc, char **argv)
{
    return run(argc, argv, false);
}

int run_builtin(int argc, char **argv)
{
    return run(argc, argv, true);
}

const struct command run_command = {
    .name = "run",
    .summary = "run benchmarks, and print their results in Go's benchmark format",
    .usage = "cperf run [flags] BINARY\n"
             "cperf run [flags] [-cc 'gcc -O2'] FILE.c... [-- LINK ARGS]\n"
             "cperf [flags]                  (the built-in decoder benchmarks)",
    .details = "A benchmark binary takes the same flags. For a debugger or an outside profiler,\n"
               "BINARY -single NAME [-benchtime 100x] [-cpu N] runs one benchmark in one process.\n"
               "A Google Benchmark suite runs unchanged, and also takes its --benchmark_ flags.",
    .example = "cperf run -count 6 -counters cycles,instructions sum.c > new.txt",
    .has_tail = true,
    .main = run_main,
};
