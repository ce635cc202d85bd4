/* `cperf run`, and `cperf` alone, which runs the built-in benchmarks. */
#include "runner/run/run.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/run_flags.h"
#include "cli/values.h"
#include "runner/build/build.h"
#include "runner/process/install.h"

#include <string.h>

struct request {
    struct run_options options;
    struct build build;
    struct operands operands;
    char *kept; /* where a program from sources goes for its profile's sake, or NULL */
};

static const struct flag build_flags[] = {
    {"cc", "COMMAND", flag_text, offsetof(struct build, cc),
     "the compiler and its flags, for source files (default 'cc -O2'; -g is added)"},
    {"o", "FILE", flag_program_output, offsetof(struct build, output),
     "keep the program that is built"},
    {0},
};

static const struct flag other_profile_flags[] = {
    {"countprofile", "FILE", flag_output, offsetof(struct profile_options, count_path),
     "write how often each instruction ran, for pprof"},
    {"memprofile", "FILE", flag_output, offsetof(struct profile_options, heap_path),
     "write a heap profile, for pprof"},
    {"memprofilerate", "BYTES", flag_positive, offsetof(struct profile_options, heap_rate),
     "mean bytes between heap samples (default 524288; 1 is exact)"},
    {"memstats", NULL, flag_bool, offsetof(struct profile_options, memstats),
     "add peak-B, leaked-B/op and stack-B"},
    {0},
};

static bool is_source(const struct request *request)
{
    return request->operands.count > 0 && build_takes(request->operands.items[0]);
}

static bool check_operands(const struct request *request, bool builtin, struct error *err)
{
    const struct operands *operands = &request->operands;
    if (builtin && operands->count)
        return error_set(err, "to run %s, type: cperf run [flags] %s", operands->items[0],
                         operands->items[0]);
    if (!builtin && !operands->count)
        return error_set(err, "name a benchmark binary or source files");
    if (!is_source(request) && (request->build.cc || request->build.output || operands->tail_count))
        return error_set(err, "-cc, -o and arguments after -- are for source files");
    for (size_t i = 1; i < operands->count; i++)
        if (!is_source(request) || !build_takes(operands->items[i]))
            return error_set(err, "unexpected argument \"%s\": give one binary, or source files",
                             operands->items[i]);
    return true;
}

/* pprof's -disasm and `cperf explain` need the binary that a profile names. */
static char *path_beside_profile(const struct profile_options *profiles)
{
    const char *paths[] = {profiles->cpu_path, profiles->count_path, profiles->heap_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && !starts_with(paths[i], "/dev/"))
            return xprintf("%s.bin", paths[i]);
    return NULL;
}

static bool place_program(struct request *request, struct error *err)
{
    const struct profile_options *profiles = &request->options.profiles;
    if (is_source(request) && !request->build.output)
        request->kept = path_beside_profile(profiles);
    const char *paths[] = {profiles->cpu_path, profiles->count_path, profiles->heap_path};
    const char *program = request->kept ? request->kept : request->build.output;
    for (size_t i = 0; program && i < COUNT_OF(paths); i++)
        if (paths[i] && file_same(paths[i], program))
            return error_set(err,
                             "the program and a profile would both be written to %s; give each a "
                             "file of its own",
                             program);
    return true;
}

static struct program *open_sources(const struct request *request, struct error *err)
{
    if (request->kept && !build_check_output(request->kept, err))
        return NULL;
    struct build build = request->build;
    build.files = request->operands.items;
    build.link_args = request->operands.tail;
    build.verbose = request->options.verbose;
    return build_program(&build, NULL, request->options.timeout_ns, err);
}

/* Only now, since an earlier profile needs its program if this run cannot start. */
static bool keep_program(struct program *program, const char *path, struct error *err)
{
    if (!build_keep(program, path, err))
        return false;
    note("the program is kept as %s, since the profile refers to it; -o names another place.",
         path);
    return true;
}

static struct program *open_program(const struct request *request, struct error *err)
{
    if (is_source(request))
        return open_sources(request, err);
    if (request->operands.count)
        return program_new(request->operands.items[0], NULL, request->options.timeout_ns, err);
    char *path = install_path(BUILTIN_BENCHMARKS, err);
    struct program *program =
        path ? program_new(path, NULL, request->options.timeout_ns, err) : NULL;
    free(path);
    return program;
}

static bool list(const struct program *program, const struct selection *selection,
                 struct error *err)
{
    struct buffer out = {0};
    for (size_t i = 0; i < selection->count; i++)
        buffer_printf(&out, "%s\n", program->benchmarks[selection->indexes[i]].name);
    bool ok = console_write(&out, err);
    buffer_free(&out);
    return ok;
}

static int run_program(struct program *program, const struct request *request,
                       const struct instruments *instruments)
{
    const struct run_options *options = &request->options;
    struct error err;
    struct strings names = {0};
    struct selection selection;
    for (size_t i = 0; i < program->count; i++)
        strings_add(&names, program->benchmarks[i].name);
    int status = EXIT_FINE;
    if (!select_names(&names, options, &selection, &err))
        status = command_misused(&run_command, "%s", err.text);
    else if (options->list ? !list(program, &selection, &err)
                           : (request->kept && !keep_program(program, request->kept, &err)) ||
                                 !run_benchmarks(program, &selection, options, instruments, &err))
        status = command_failed(&run_command, &err);
    free(selection.indexes);
    strings_free(&names);
    return status;
}

static int run(int argc, char **argv, bool builtin)
{
    struct request request = {.options = run_options_default()};
    struct run_options *options = &request.options;
    const struct flag_set sets[] = {
        {runner_flags, options},
        {counter_flags, &options->counters},
        {cpu_profile_flags, &options->profiles},
        {other_profile_flags, &options->profiles},
        {build_flags, &request.build},
        {0},
    };
    flags_parse(&run_command, sets, argc, argv, &request.operands);
    struct error err;
    if (!check_operands(&request, builtin, &err))
        return command_misused(&run_command, "%s", err.text);

    struct instruments instruments = {0};
    enum instrument_status made = INSTRUMENT_OK;
    if (!options->list)
        made = place_program(&request, &err) ? instruments_make(&instruments, options, &err)
                                             : INSTRUMENT_MISUSED;
    struct program *program = made == INSTRUMENT_OK ? open_program(&request, &err) : NULL;
    int status = program                      ? run_program(program, &request, &instruments)
                 : made == INSTRUMENT_MISUSED ? command_misused(&run_command, "%s", err.text)
                                              : command_failed(&run_command, &err);
    instruments_free(&instruments);
    program_free(program);
    free(request.kept);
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
               "BINARY -single NAME [-benchtime 100x] [-cpu N] runs one benchmark in one process.",
    .example = "cperf run -count 6 -counters cycles,instructions sum.c > new.txt",
    .main = run_main,
};
