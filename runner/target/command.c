/* Runs a command under the launcher, and turns what the kernel says of it into units. */
#include "runner/target/command.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "runner/process/install.h"
#include "runner/process/launcher_wire.h"
#include "runner/target/target.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <unistd.h>

/* Over the runs of a batch, beyond what the batch itself holds. */
struct command_usage {
    uint64_t user_ns, major_faults, peak_rss_bytes;
};

static pid_t start_launcher(const struct spawn *command, int socket, struct error *err)
{
    char *program = file_on_path(command->argv[0]);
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
    if (errno)
        return error_errno(err, "cannot be run");
    if (outcome->status != 0)
        process_describe(outcome->status, err);
    return outcome->status == 0;
}

/* Fails unless the command ends with status 0. Whatever it leaves running is killed. */
static bool run_once(struct target *target, const struct spawn *spawn, struct outcome *outcome,
                     struct error *err)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno(err, "cannot make a socket");
    pid_t launcher = start_launcher(spawn, ends[1], err);
    close(ends[1]);
    bool ok = launcher > 0 && await_outcome(target, ends[0], outcome, err);
    if (launcher > 0)
        process_stop(launcher, 0);
    close(ends[0]);
    return ok || error_wrap(err, "%s", spawn->argv[0]);
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

static void add_outcome(const struct outcome *outcome, struct wire_batch *batch,
                        struct command_usage *sums)
{
    const struct rusage *usage = &outcome->usage;
    batch->timed_ns += outcome->wall_ns;
    batch->cpu_ns += nanoseconds(usage->ru_utime) + nanoseconds(usage->ru_stime);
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
    (void)flags;
    const struct command_line *command = target->job.program->details;
    int discard = command->quiet ? open("/dev/null", O_WRONLY | O_CLOEXEC) : 0;
    if (discard < 0)
        return error_errno(err, "cannot open /dev/null");
    struct strings env = {0};
    struct spawn spawn = target_spawn(target, command->argv, &env);
    spawn.in_fd = command->in_fd;
    spawn.out_fd = discard;
    struct command_usage sums = {0};
    struct outcome outcome;
    batch->start_ns = clock_now();
    for (batch->iterations = 0; batch->iterations < ops && run_once(target, &spawn, &outcome, err);
         batch->iterations += command->ops)
        add_outcome(&outcome, batch, &sums);
    batch->stop_ns = clock_now();
    set_units(batch, &sums, &target->latest);
    strings_free(&env);
    if (discard)
        close(discard);
    return batch->iterations >= ops;
}

static void describe(const struct program *program, struct header *header)
{
    const struct command_line *command = program->details;
    char *words = secrets_mask_words(command->argv);
    header_comment(header, "command", words);
    free(words);
}

static const struct target_type command_target = {
    .noun = "a command",
    .fresh_process = true,
    .describe = describe,
    .run = run_batch,
};

struct program *command_program_new(const struct command_line *command, const char *name)
{
    char *masked = secrets_mask_message(command->argv[0]);
    char *usual = xprintf("Exec/%s", basename(masked));
    struct program *program = program_new_single(&command_target, command, name ? name : usual);
    program->code = code_files_new(command->argv, NULL);
    free(usual);
    free(masked);
    return program;
}
