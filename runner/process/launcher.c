/* cperf's side of the talk with the launcher. */
#include "runner/process/launcher.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "pprof/sample/sampler.h"
#include "runner/process/install.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum { IDLE_POLL_MS = 100 };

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

static bool await_end(const struct launcher_run *run, int socket, struct error *err)
{
    uint64_t start = clock_now();
    int pause = run->poll ? SAMPLER_POLL_MS : run->timeout_ns ? IDLE_POLL_MS : -1;
    while (poll(&(struct pollfd){.fd = socket, .events = POLLIN}, 1, pause) <= 0) {
        if (run->timeout_ns && clock_now() - start > run->timeout_ns)
            return error_set(err, "did not end within -timeout %gs",
                             (double)run->timeout_ns / (double)SECOND);
        if (run->poll)
            run->poll(run->command.context);
    }
    return true;
}

static bool supervise(const struct launcher_run *run, int socket, struct outcome *outcome,
                      struct error *err)
{
    const struct spawn *command = &run->command;
    pid_t pid;
    if (!receive(socket, &pid, sizeof pid, err) ||
        (command->before_exec && !command->before_exec(command->context, pid, err)))
        return false;
    send(socket, "", 1, MSG_NOSIGNAL);
    if (!await_end(run, socket, err) || !receive(socket, outcome, sizeof *outcome, err))
        return false;
    errno = outcome->exec_errno;
    if (errno)
        return error_errno(err, "cannot be run");
    if (outcome->status != 0)
        process_describe(outcome->status, err);
    return outcome->status == 0;
}

bool launcher_run(const struct launcher_run *run, struct outcome *outcome, struct error *err)
{
    int ends[2];
    if (!code_files_check(run->code, err))
        return false;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return error_errno(err, "cannot make a socket");
    pid_t launcher = start_launcher(&run->command, ends[1], err);
    close(ends[1]);
    bool ok = launcher > 0 && supervise(run, ends[0], outcome, err);
    if (launcher > 0)
        process_stop(launcher, 0);
    close(ends[0]);
    return code_files_check(run->code, err) && (ok || error_wrap(err, "%s", run->command.argv[0]));
}
