/* Starts, waits for and kills child processes. */
#include "runner/process/process.h"

#include "base/file.h"
#include "base/memory.h"
#include "runner/process/input.h"
#include "runner/process/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* What cperf changes for its own sake, as it was at the start. */
static struct {
    struct rlimit descriptors;
    sigset_t blocked, ignored;
    cpu_set_t cpus;
} inherited;

__attribute__((constructor)) static void save_inherited(void)
{
    getrlimit(RLIMIT_NOFILE, &inherited.descriptors);
    sched_getaffinity(0, sizeof inherited.cpus, &inherited.cpus);
    sigprocmask(SIG_SETMASK, NULL, &inherited.blocked);
    signal(SIGCHLD, SIG_DFL); /* ignored, as a parent may leave it, it would lose wait statuses */
    struct sigaction action;
    for (int number = 1; number < NSIG; number++)
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&inherited.ignored, number);
}

static void restore_inherited(void)
{
    for (int number = 1; number < NSIG; number++)
        signal(number, sigismember(&inherited.ignored, number) == 1 ? SIG_IGN : SIG_DFL);
    /* Its group is not the terminal's, yet it may write there. */
    if (open("/dev/tty", O_RDONLY | O_CLOEXEC | O_NONBLOCK) >= 0)
        signal(SIGTTOU, SIG_IGN);
    sigprocmask(SIG_SETMASK, &inherited.blocked, NULL);
    setrlimit(RLIMIT_NOFILE, &inherited.descriptors);
}

static bool redirect(const struct spawn *spawn)
{
    int input = spawn->in_fd ? input_reopen(spawn->in_fd) : open("/dev/null", O_RDONLY | O_CLOEXEC);
    return input >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
           dup2(spawn->out_fd ? spawn->out_fd : STDERR_FILENO, STDOUT_FILENO) >= 0 &&
           (!spawn->err_fd || dup2(spawn->err_fd, STDERR_FILENO) >= 0) &&
           (!spawn->keep_fd || fcntl(spawn->keep_fd, F_SETFD, 0) == 0);
}

static bool enter(const char *folder)
{
    return !folder || (chdir(folder) == 0 && setenv("PWD", folder, 1) == 0);
}

/* The parent's byte on `gate` lets the child go on, and the child's errno comes back on it. */
static _Noreturn void become(const struct spawn *spawn, int gate)
{
    char go;
    if (read(gate, &go, 1) != 1)
        _exit(127);
    for (size_t i = 0; spawn->env && i < spawn->env->count; i++)
        putenv(spawn->env->items[i]);
    /* Not execvp, which would hand a damaged program to the shell as a script. */
    const char *path = enter(spawn->folder) ? file_on_path(spawn->argv[0], NULL) : NULL;
    if (path && redirect(spawn)) {
        restore_inherited();
        execv(path, spawn->argv);
    }
    int code = errno;
    send(gate, &code, sizeof code, MSG_NOSIGNAL);
    _exit(127);
}

static bool release(const struct spawn *spawn, pid_t pid, int gate, struct error *err)
{
    const cpu_set_t *cpus = spawn->cpus ? spawn->cpus : &inherited.cpus;
    if (sched_setaffinity(pid, sizeof *cpus, cpus) != 0 && spawn->cpus)
        return error_errno(err, "cannot set the CPUs of %s", spawn->argv[0]);
    if (spawn->before_exec && !spawn->before_exec(spawn->context, pid, err))
        return false;
    int code;
    send(gate, "", 1, MSG_NOSIGNAL);
    if (TEMP_FAILURE_RETRY(read(gate, &code, sizeof code)) != sizeof code)
        return true;
    errno = code;
    return error_errno(err, "cannot run %s", spawn->argv[0]);
}

pid_t process_start(const struct spawn *spawn, struct error *err)
{
    int gate[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, gate) != 0) {
        error_format_errno(err, "cannot start %s", spawn->argv[0]);
        return -1;
    }
    pid_t pid = keeper_fork();
    if (pid == 0)
        become(spawn, gate[1]);
    if (pid < 0)
        error_format_errno(err, "cannot start %s", spawn->argv[0]);
    close(gate[1]);
    if (pid > 0 && !release(spawn, pid, gate[0], err)) {
        process_stop(pid, 0);
        pid = -1;
    }
    close(gate[0]);
    return pid;
}

int process_stop(pid_t pid, uint64_t grace_ns)
{
    keeper_await(pid, grace_ns);
    return keeper_end(pid);
}

void process_describe(int status, struct error *into)
{
    if (!WIFSIGNALED(status)) {
        error_format(into, "exited with status %d", WEXITSTATUS(status));
        return;
    }
    const char *name = sigabbrev_np(WTERMSIG(status));
    error_format(into, "killed by %s%s (%s)", name ? "SIG" : "a signal", name ? name : "",
                 strsignal(WTERMSIG(status)));
}

bool process_run_under(const struct spawn *spawn, struct supervision *supervision,
                       struct error *err)
{
    pid_t pid = process_start(spawn, err);
    if (pid < 0)
        return false;
    bool ended = supervise(supervision, -1, pid, err);
    int status = process_stop(pid, 0);
    if (ended && status != 0)
        process_describe(status, err);
    return (ended && status == 0) || error_wrap(err, "%s", spawn->argv[0]);
}

bool process_run(const struct spawn *spawn, struct error *err)
{
    return process_run_under(spawn, &(struct supervision){0}, err);
}
