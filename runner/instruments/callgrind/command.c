/* Runs a command and all that it starts under callgrind, and checks that against a native run. */
#include "runner/instruments/callgrind/command.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "counters/callgrind/callgrind.h"
#include "runner/instruments/callgrind/check.h"
#include "runner/instruments/callgrind/copies.h"
#include "runner/instruments/cpu_profile.h"
#include "runner/target/command.h"

#define ONE_RUN ((struct benchtime){.iterations = 1})

struct command_pass {
    struct model_check *check; /* NULL if this pass makes none */
    struct callgrind_cost total;
};

/* The symbols of libc tell callgrind when a process forks. */
static bool add_command(const struct callgrind *callgrind, const struct program *command,
                        struct strings *words, struct strings *env, struct error *err)
{
    char *const *argv = ((const struct command_line *)command->details)->argv;
    char *program = file_on_path(argv[0]);
    if (!program)
        return error_set(err, "cannot find %s", argv[0]);
    struct copy_request request = {.program = program,
                                   .env = &command->env,
                                   .dir = callgrind_dir(callgrind),
                                   .keep_system_symbols = true};
    struct copies *copies = copies_new(&request, env, err);
    free(program);
    if (!copies)
        return false;
    const char *copy = copies_program(copies);
    strings_add(words, copy ? copy : argv[0]);
    strings_add_all(words, (const char *const *)argv + 1);
    copies_free(copies);
    return true;
}

/* Polls come far more often than valgrind can start, and so reuse a name. */
static void save_dumps(void *callgrind)
{
    callgrind_save_dumps(callgrind);
}

/* The signals with which Go preempts crash callgrind. The user's settings come last, and so win. */
static void turn_off_go_preemption(struct strings *env)
{
    const char *own = getenv("GODEBUG");
    strings_adopt(env, xprintf("GODEBUG=asyncpreemptoff=1,%s", own ? own : ""));
}

/*
 * A command that ends natively may hang under callgrind, as Go's does if it needs preemption.
 * Starting a process is hundreds of times slower there, so the limit is far above the usual 50.
 */
static bool run_bounded(struct job job, struct launch launch, uint64_t native_ns, struct error *err)
{
    enum { GRACE_SECONDS = 15, MOST_SLOWDOWN = 2000 };
    uint64_t start = clock_now(), limit = GRACE_SECONDS * SECOND + MOST_SLOWDOWN * native_ns;
    struct run_options options = *job.options;
    bool users_limit = options.timeout_ns;
    options.timeout_ns = users_limit ? options.timeout_ns : limit;
    job.options = &options;
    if (target_pass(&job, launch, ONE_RUN, err))
        return true;
    if (users_limit || clock_now() - start < limit)
        return error_wrap(err, "the command failed under callgrind");
    return error_set(err,
                     "the command seems to hang under callgrind, and was stopped after %.0f s; "
                     "-timeout sets another limit",
                     (double)limit / (double)SECOND);
}

static bool run_modelled(struct callgrind *callgrind, const struct job *job, uint64_t native_ns,
                         bool misses, struct error *err)
{
    struct strings words = {0}, env = {0};
    callgrind_command(callgrind, CALLGRIND_WHOLE_TREE, misses, &words, &env);
    turn_off_go_preemption(&env);
    bool ok = add_command(callgrind, job->program, &words, &env, err);
    if (ok) {
        struct launch launch = {.observers = {{.state = callgrind, .poll = save_dumps}},
                                .observer_count = 1,
                                .command = &words,
                                .env = &env};
        ok = run_bounded(*job, launch, native_ns, err);
        ok &= !callgrind_gave_up(callgrind, err);
    }
    strings_free(&words);
    strings_free(&env);
    return ok;
}

static void take_dump(void *context, const struct callgrind_dump *dump,
                      const struct strings *objects)
{
    struct command_pass *pass = context;
    struct callgrind_cost cost = callgrind_dump_total(dump);
    callgrind_cost_add(&pass->total, &cost);
    if (pass->check)
        model_check_dump(pass->check, dump, objects);
}

#define UNCHECKED                                                                                  \
    "Callgrind's counts are not checked against a native run, so code that picks its path by "     \
    "CPUID may have taken another one: "

static void start_check(struct command_pass *pass, const struct job *job, struct notes *notes)
{
    struct error why_not;
    struct profile *profile =
        cpu_profile_job(job, NULL, &(struct sampling){.hz = MODEL_CHECK_HZ}, ONE_RUN, &why_not);
    pass->check = profile ? model_check_new(profile) : NULL;
    if (!pass->check)
        notes_add(notes, UNCHECKED "%s.", why_not.text);
}

/* Callgrind knows a copy's code only by addresses in processes that are gone by now. */
static void judge(const struct model_check *check, struct model_command *command,
                  const struct job *job, struct notes *notes)
{
    struct divergence divergence = model_check_verdict(check);
    if (divergence.unnamed_file) {
        notes_add(notes,
                  UNCHECKED
                  "callgrind names no code of %s. Build it with DWARF 4: -gdwarf-4 for clang, "
                  "GOEXPERIMENT=nodwarf5 for Go.",
                  divergence.unnamed_file);
    } else if (divergence.function) {
        char *text = divergence_describe(
            divergence, ((const struct command_line *)job->program->details)->argv[0]);
        notes_add(notes,
                  "%s. Its virtual CPU lacks some features and the vDSO, so its instructions are "
                  "sim-instructions.",
                  text);
        free(text);
        command->diverged = true;
    }
}

bool model_count_command(struct model_command *command, const struct job *job,
                         const struct timing *timing, bool misses, struct model_counts *counts,
                         struct notes *notes, struct error *err)
{
    double ops = (double)((const struct command_line *)job->program->details)->ops;
    uint64_t native_ns = timing->timed_ns * job->threads;
    struct callgrind *callgrind = callgrind_new(err);
    struct command_pass pass = {0};
    bool ok = callgrind && run_modelled(callgrind, job, native_ns, misses, err);
    if (ok && !command->checked)
        start_check(&pass, job, notes);
    ok = ok && callgrind_each_dump(callgrind, take_dump, &pass, err);
    if (ok && pass.check)
        judge(pass.check, command, job, notes);
    command->checked |= ok;
    *counts = (struct model_counts){.instructions = (double)pass.total.instructions / ops,
                                    .branch_misses = (double)pass.total.branch_misses / ops,
                                    .cache_misses = (double)pass.total.cache_misses / ops,
                                    .diverged = command->diverged};
    model_check_free(pass.check);
    callgrind_free(callgrind);
    return ok;
}
