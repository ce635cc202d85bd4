/* Runs a command under the launcher, and turns what the kernel says of it into units. */
#include "runner/target/command.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "benchfmt/units.h"
#include "runner/process/input.h"
#include "runner/process/install.h"
#include "runner/process/launcher_wire.h"
#include "runner/target/target.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

/* Not /dev/null, for which some programs, such as grep, skip most of their work. */
#define SINK "/dev/zero"

/* An open target: the command with one combination of the parameters. */
struct command_state {
    const struct command_line *line;
    struct strings argv;
    char *prepare; /* or NULL */
    char *input;   /* a file to open for each run, or NULL */
    int sink_fd;   /* or 0 */
    int out_fd;    /* borrowed, or 0 */
    int log_fd;    /* for what may be quoted */
};

/* Over the runs of a batch, beyond what the batch itself holds. */
struct command_usage {
    uint64_t user_ns, major_faults, peak_rss_bytes, failed_ops;
};

static const char *folder_of(const struct command_line *command)
{
    return command->redirect ? command->redirect->folder : NULL;
}

/* A job that has a path runs that link of the program. */
static pid_t start_launcher(const struct target *target, const struct spawn *command, int socket,
                            struct error *err)
{
    const struct command_state *state = target->state;
    const char *link = target->job.program->path;
    char *program = link ? xstrdup(link)
                         : redirect_program(state->line->redirect, command->argv[0], command->env);
    if (!program) {
        error_format_errno(err, "cannot be run");
        return -1;
    }
    char *path = install_path("libexec/cperf/launch", err);
    if (!path) {
        free(program);
        return -1;
    }
    struct strings words = {0};
    strings_adopt(&words, path);
    strings_adopt(&words, xprintf("%d", socket));
    strings_adopt(&words, program);
    strings_add_all(&words, (const char *const *)command->argv);
    struct spawn spawn = *command;
    spawn.argv = words.items;
    spawn.keep_fd = socket;
    spawn.before_exec = NULL;
    pid_t pid = process_start(&spawn, err);
    strings_free(&words);
    return pid;
}

static bool receive(int socket, void *into, size_t size, struct error *err)
{
    ssize_t got = TEMP_FAILURE_RETRY(recv(socket, into, size, 0));
    return got == (ssize_t)size || error_set(err, "its launcher was killed, or could not fork");
}

static bool await_outcome(struct target *target, int socket, struct outcome *outcome,
                          struct error *err)
{
    pid_t pid;
    if (!receive(socket, &pid, sizeof pid, err) || !target_attach(target, pid, err))
        return false;
    send(socket, "", 1, MSG_NOSIGNAL);
    struct supervision each_run = target->supervision;
    if (!supervise(&each_run, socket, 0, err))
        return supervision_timed_out(&each_run) &&
               error_set(err, "did not end within -timeout %gs",
                         (double)each_run.timeout_ns / (double)SECOND);
    if (!receive(socket, outcome, sizeof *outcome, err))
        return false;
    errno = outcome->exec_errno;
    return !errno || error_errno(err, "cannot be run");
}

/* Whatever the command leaves running is killed. */
static bool launch(struct target *target, const struct spawn *spawn, struct outcome *outcome,
                   struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno(err, "cannot make a socket");
    pid_t launcher = start_launcher(target, spawn, ends[1], err);
    close(ends[1]);
    bool ok = launcher > 0 && await_outcome(target, ends[0], outcome, err);
    if (launcher > 0)
        process_stop(launcher, 0);
    close(ends[0]);
    return ok || error_wrap(err, "%s", spawn->argv[0]);
}

static bool clear_log(const struct command_state *state, struct error *err)
{
    return ftruncate(state->log_fd, 0) == 0 || error_errno(err, "cannot clear a command's output");
}

/* No observer sees it. */
static bool prepare(struct target *target, struct error *err)
{
    const struct command_state *state = target->state;
    struct spawn spawn = {.env = &target->job.program->env, .folder = folder_of(state->line)};
    struct supervision each_run = target->supervision;
    each_run.poll = NULL;
    if (!state->prepare ||
        (clear_log(state, err) && shell_run(state->prepare, spawn, state->log_fd, &each_run, err)))
        return true;
    error_prepend(err, "-prepare failed");
    return output_quote(state->log_fd, err);
}

static bool run_once(struct target *target, struct spawn spawn, struct outcome *outcome,
                     struct error *err)
{
    const struct command_state *state = target->state;
    bool logged = state->line->output == OUTPUT_ON_FAILURE;
    spawn.in_fd = state->line->in_fd;
    spawn.out_fd = state->out_fd;
    spawn.err_fd = logged ? state->log_fd : 0;
    spawn.folder = folder_of(state->line);
    if (!prepare(target, err) || !clear_log(state, err) ||
        (state->input && !input_open(state->input, &spawn.in_fd, NULL, err)))
        return false;
    bool ended = launch(target, &spawn, outcome, err);
    if (state->input)
        close(spawn.in_fd);
    if (!ended || outcome->status == 0 || state->line->options->ignore_failure)
        return ended;
    process_describe(outcome->status, err);
    error_prepend(err, "%s", spawn.argv[0]);
    return output_quote(state->log_fd, err);
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

/*
 * Under WIRE_RUN_SCHEDULE, a command of one thread is not charged for its waits for a CPU. The
 * kernel's count of those lacks what a hypervisor took, which shows only if the command never
 * slept.
 */
static void add_outcome(const struct outcome *outcome, uint32_t flags, struct wire_batch *batch,
                        struct command_usage *sums)
{
    const uint64_t reading_cost_ns = 100 * MICROSECOND;
    const struct rusage *usage = &outcome->usage;
    uint64_t cpu_ns = nanoseconds(usage->ru_utime) + nanoseconds(usage->ru_stime);
    bool alone = cpu_ns <= outcome->own_cpu_ns + reading_cost_ns;
    uint64_t off_cpu_ns = outcome->wall_ns - MIN(cpu_ns, outcome->wall_ns);
    batch->timed_ns += outcome->wall_ns;
    if (alone && (flags & WIRE_RUN_SCHEDULE))
        batch->timed_ns -= outcome->never_slept ? off_cpu_ns : MIN(outcome->queued_ns, off_cpu_ns);
    batch->others_cpu_ns += alone ? 0 : cpu_ns - outcome->own_cpu_ns;
    batch->cpu_ns += cpu_ns;
    batch->page_faults += (uint64_t)(usage->ru_minflt + usage->ru_majflt);
    batch->context_switches += (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw);
    sums->user_ns += nanoseconds(usage->ru_utime);
    sums->major_faults += (uint64_t)usage->ru_majflt;
    sums->peak_rss_bytes = MAX(sums->peak_rss_bytes, (uint64_t)usage->ru_maxrss * 1024);
}

static void set_units(const struct wire_batch *batch, const struct command_usage *sums,
                      struct result *result)
{
    double ops = (double)batch->iterations;
    result_set(result, "ns/op", (double)batch->timed_ns / ops);
    result_set(result, "user-ns/op", (double)sums->user_ns / ops);
    result_set(result, "sys-ns/op", (double)(batch->cpu_ns - sums->user_ns) / ops);
    result_set(result, "cpu-percent", 100 * (double)batch->cpu_ns / (double)batch->timed_ns);
    result_set(result, "peak-RSS-bytes", (double)sums->peak_rss_bytes);
    result_set(result, "page-faults/op", (double)batch->page_faults / ops);
    result_set(result, "major-faults/op", (double)sums->major_faults / ops);
    result_set(result, "context-switches/op", (double)batch->context_switches / ops);
}

/* As many runs as it takes to do at least that many ops. */
static bool run_batch(struct target *target, uint64_t ops, uint32_t flags, struct wire_batch *batch,
                      struct error *err)
{
    const struct command_state *state = target->state;
    const struct command_line *command = state->line;
    struct strings env = {0};
    struct spawn spawn = target_spawn(target, state->argv.items, &env);
    struct command_usage sums = {0};
    struct outcome outcome;
    batch->start_ns = clock_now();
    for (batch->iterations = 0; batch->iterations < ops && run_once(target, spawn, &outcome, err);
         batch->iterations += command->ops) {
        add_outcome(&outcome, flags, batch, &sums);
        sums.failed_ops += outcome.status ? command->ops : 0;
    }
    batch->stop_ns = clock_now();
    set_units(batch, &sums, &target->latest);
    if (command->options->ignore_failure)
        result_set(&target->latest, FAILURES_UNIT,
                   (double)sums.failed_ops / (double)batch->iterations);
    strings_free(&env);
    return batch->iterations >= ops;
}

/* An argument that is only an empty value is left out, so that a parameter can be a switch. */
static void fill_words(const struct command_line *command, size_t combination,
                       struct strings *words)
{
    for (char *const *word = command->argv; *word; word++) {
        char *filled = params_fill(&command->options->params, combination, *word);
        if (*filled || !**word || word == command->argv)
            strings_adopt(words, redirect_word(command->redirect, filled));
        free(filled);
    }
}

/* A file that -prepare may replace, or that depends on a parameter, cannot be opened just once. */
static bool input_varies(const struct command_options *options)
{
    if (!options->input || strcmp(options->input, "-") == 0)
        return false;
    struct stat status;
    bool regular = stat(options->input, &status) != 0 || S_ISREG(status.st_mode);
    return regular && (options->prepare || (options->params.count && strchr(options->input, '{')));
}

static bool open_command(struct target *target, struct error *err)
{
    const struct command_line *command = target->job.program->details;
    const struct command_options *options = command->options;
    size_t combination = (size_t)(target->job.benchmark - target->job.program->benchmarks);
    struct command_state *state = target->state = xcalloc(1, sizeof *state);
    state->line = command;
    fill_words(command, combination, &state->argv);
    if (options->prepare) {
        char *filled = params_fill_shell(&options->params, combination, options->prepare);
        state->prepare = redirect_text(command->redirect, filled);
        free(filled);
    }
    if (input_varies(options)) { /* it lies in the checkout if -prepare may make it there */
        char *filled = params_fill(&options->params, combination, options->input);
        state->input = redirect_path(options->prepare ? command->redirect : NULL, filled);
        free(filled);
    }
    if (command->output != OUTPUT_SHOWN)
        state->out_fd = state->sink_fd = open(SINK, O_WRONLY | O_CLOEXEC);
    if (state->sink_fd < 0)
        return error_errno(err, "cannot open " SINK);
    state->log_fd = output_open(err);
    return state->log_fd >= 0;
}

static void close_command(struct target *target)
{
    struct command_state *state = target->state;
    if (state->sink_fd > 0)
        close(state->sink_fd);
    if (state->log_fd > 0)
        close(state->log_fd);
    strings_free(&state->argv);
    free(state->prepare);
    free(state->input);
    free(state);
}

static bool digest_output(const struct job *job, struct output_digest *digest, struct error *err)
{
    struct output_reader reader;
    if (!output_reader_open(&reader, err))
        return false;
    struct target target;
    struct wire_batch batch;
    bool ok = target_open(&target, job, &(struct launch){.extra_pass = true}, err);
    if (ok) {
        ((struct command_state *)target.state)->out_fd = reader.fd;
        ok = target_run(&target, 1, 0, &batch, err);
    }
    target_close(&target);
    *digest = output_reader_close(&reader);
    return ok;
}

static void describe(const struct program *program, struct header *header)
{
    const struct command_line *command = program->details;
    char *words = secrets_mask_words(command->argv);
    char *before = command->options->prepare ? secrets_mask(command->options->prepare) : NULL;
    header_comment(header, "command", words);
    header_comment(header, "prepare", before);
    free(before);
    free(words);
}

static const struct target_type command_target = {
    .noun = "a command",
    .fresh_process = true,
    .op_is_run = true,
    .describe = describe,
    .open = open_command,
    .run = run_batch,
    .close = close_command,
    .digest_output = digest_output,
};

bool command_options_check(const struct command_options *options, const struct strings *words,
                           struct error *err)
{
    struct strings texts = {0};
    strings_extend(&texts, words);
    strings_add(&texts, "-prepare"); /* so the next is masked as a command */
    strings_add(&texts, options->prepare ? options->prepare : "");
    strings_add(&texts, options->input ? options->input : "");
    bool ok = params_check_used(&options->params, &texts, err);
    if (ok)
        params_hide_secrets(&options->params, &texts);
    strings_free(&texts);
    return ok;
}

bool command_input_open(const struct command_options *options, int *fd, struct notes *notes,
                        struct error *err)
{
    *fd = 0;
    return input_varies(options) || input_open(options->input, fd, notes, err);
}

char *command_usual_name(char *const *argv, const struct params *params)
{
    char *masked = secrets_mask_message(argv[0]);
    const char *program = basename(masked);
    char *name =
        params->count && strchr(program, '{') ? xstrdup("Exec") : xprintf("Exec/%s", program);
    free(masked);
    return name;
}

static bool check_names(const struct program *program, struct error *err)
{
    struct hash seen = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < program->count; i++) {
        const char *name = program->benchmarks[i].name;
        bool *twice = hash_get(&seen, name, strlen(name), sizeof *twice);
        ok = !*twice || error_set(err, "two values of -param both give the name %s", name);
        *twice = true;
    }
    hash_free(&seen);
    return ok;
}

struct program *command_program_new(const struct command_line *command, const char *usual_name,
                                    const struct strings *env, struct error *err)
{
    const struct command_options *options = command->options;
    struct program *program = xcalloc(1, sizeof *program);
    *program = (struct program){.type = &command_target, .details = command};
    if (env)
        strings_extend(&program->env, env);
    /* -prepare may build the program anew, and a checkout is ours alone. */
    if (!options->prepare && !command->redirect)
        program->code = code_files_new(NULL, NULL);
    for (size_t i = 0; i < params_combinations(&options->params); i++) {
        struct strings words = {0};
        char *suffix = params_suffix(&options->params, i);
        char *name = xprintf("%s%s", options->name ? options->name : usual_name, suffix);
        program_add_benchmark(program, name);
        fill_words(command, i, &words);
        if (program->code)
            code_files_add_command(program->code, words.items, env);
        strings_free(&words);
        free(name);
        free(suffix);
    }
    if (check_names(program, err))
        return program;
    program_free(program);
    return NULL;
}
