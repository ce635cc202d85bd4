/* Runs a command and all that it starts under callgrind, and checks that against a native run. */
#include "runner/instruments/callgrind/command.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/console.h"
#include "counters/callgrind/callgrind.h"
#include "pprof/sample/sampler.h"
#include "runner/instruments/callgrind/check.h"
#include "runner/instruments/callgrind/copies.h"

struct pass {
    struct model_check *check; /* NULL if this pass makes none */
    struct callgrind_cost total;
};

static bool attach_sampler(void *sampler, pid_t pid, struct error *err)
{
    return sampler_attach(sampler, pid, ATTACH_BEFORE_EXEC, err);
}

static void poll_sampler(void *sampler)
{
    sampler_poll(sampler);
}

static struct model_check *sample_natively(struct launcher_run run, struct error *err)
{
    struct sampler *sampler = sampler_new(&(struct sampling){.hz = MODEL_CHECK_HZ}, err);
    run.command.before_exec = attach_sampler;
    run.command.context = sampler;
    run.poll = poll_sampler;
    struct outcome outcome;
    struct model_check *check = NULL;
    if (sampler && launcher_run(&run, &outcome, err)) {
        sampler_keep(sampler);
        sampler_commit(sampler, run.command.argv[0], 1, outcome.wall_ns);
        check = model_check_new(sampler_finish(sampler, NULL));
    }
    sampler_free(sampler);
    return check;
}

/* The symbols of libc tell callgrind when a process forks. */
static bool add_command(const struct callgrind *callgrind, const struct spawn *spawn,
                        struct strings *words, struct strings *env, struct error *err)
{
    char *program = file_on_path(spawn->argv[0]);
    if (!program)
        return error_set(err, "cannot find %s", spawn->argv[0]);
    struct copy_request request = {.program = program,
                                   .env = spawn->env,
                                   .dir = callgrind_dir(callgrind),
                                   .keep_system_symbols = true};
    struct copies *copies = copies_new(&request, env, err);
    free(program);
    if (!copies)
        return false;
    const char *copy = copies_program(copies);
    strings_add(words, copy ? copy : spawn->argv[0]);
    strings_add_all(words, (const char *const *)spawn->argv + 1);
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
static bool run_bounded(struct launcher_run run, uint64_t native_ns, struct error *err)
{
    enum { GRACE_SECONDS = 15, MOST_SLOWDOWN = 2000 };
    uint64_t start = clock_now(), limit = GRACE_SECONDS * SECOND + MOST_SLOWDOWN * native_ns;
    bool users_limit = run.timeout_ns;
    run.timeout_ns = users_limit ? run.timeout_ns : limit;
    struct outcome outcome;
    if (launcher_run(&run, &outcome, err))
        return true;
    if (users_limit || clock_now() - start < limit)
        return error_wrap(err, "the command failed under callgrind");
    return error_set(err,
                     "the command seems to hang under callgrind, and was stopped after %.0f s; "
                     "-timeout sets another limit",
                     (double)limit / (double)SECOND);
}

static bool run_modelled(struct callgrind *callgrind, const struct model_command *command,
                         bool misses, struct error *err)
{
    struct launcher_run run = *command->run;
    struct strings words = {0}, env = {0};
    if (run.command.env)
        strings_extend(&env, run.command.env);
    callgrind_command(callgrind, CALLGRIND_WHOLE_TREE, misses, &words, &env);
    turn_off_go_preemption(&env);
    bool ok = add_command(callgrind, &run.command, &words, &env, err);
    if (ok) {
        run.command.argv = words.items;
        run.command.env = &env;
        run.command.context = callgrind;
        run.poll = save_dumps;
        ok = run_bounded(run, command->native_ns, err);
        ok &= !callgrind_gave_up(callgrind, err);
    }
    strings_free(&words);
    strings_free(&env);
    return ok;
}

static void take_dump(void *context, const struct callgrind_dump *dump,
                      const struct strings *objects)
{
    struct pass *pass = context;
    struct callgrind_cost cost = callgrind_dump_total(dump);
    callgrind_cost_add(&pass->total, &cost);
    if (pass->check)
        model_check_dump(pass->check, dump, objects);
}

#define UNCHECKED                                                                                  \
    "Callgrind's counts are not checked against a native run, so code that picks its path by "     \
    "CPUID may have taken another one: "

static void start_check(struct pass *pass, const struct model_command *command)
{
    struct error why_not;
    pass->check = sample_natively(*command->run, &why_not);
    if (!pass->check)
        note(UNCHECKED "%s.", why_not.text);
}

/* Callgrind knows a copy's code only by addresses in processes that are gone by now. */
static void judge(const struct model_check *check, struct model_command *command)
{
    struct divergence divergence = model_check_verdict(check);
    if (divergence.unnamed_file) {
        note(UNCHECKED "callgrind names no code of %s. Build it with DWARF 4: -gdwarf-4 for clang, "
                       "GOEXPERIMENT=nodwarf5 for Go.",
             divergence.unnamed_file);
    } else if (divergence.function) {
        char *text = divergence_describe(divergence, command->run->command.argv[0]);
        note("%s. Its virtual CPU lacks some features and the vDSO, so its instructions are "
             "sim-instructions.",
             text);
        free(text);
        command->diverged = true;
    }
}

bool model_count_command(struct model_command *command, bool misses, struct model_counts *counts,
                         struct error *err)
{
    struct callgrind *callgrind = callgrind_new(err);
    struct pass pass = {0};
    bool ok = callgrind && run_modelled(callgrind, command, misses, err);
    if (ok && !command->checked)
        start_check(&pass, command);
    ok = ok && callgrind_each_dump(callgrind, take_dump, &pass, err);
    if (ok && pass.check)
        judge(pass.check, command);
    command->checked |= ok;
    *counts = (struct model_counts){.instructions = (double)pass.total.instructions,
                                    .branch_misses = (double)pass.total.branch_misses,
                                    .cache_misses = (double)pass.total.cache_misses,
                                    .diverged = command->diverged};
    model_check_free(pass.check);
    callgrind_free(callgrind);
    return ok;
}
