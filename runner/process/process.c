/* Starts, waits for and kills child processes. */
#include "runner/process/process.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

static bool redirect(const struct spawn *spawn)
{
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    return nothing >= 0 && dup2(nothing, STDIN_FILENO) >= 0 &&
           dup2(spawn->out_fd ? spawn->out_fd : STDERR_FILENO, STDOUT_FILENO) >= 0 &&
           (!spawn->err_fd || dup2(spawn->err_fd, STDERR_FILENO) >= 0) &&
           (!spawn->keep_fd || fcntl(spawn->keep_fd, F_SETFD, 0) == 0);
}

/* The parent's byte on `gate` lets the child go on, and the child's errno comes back on it. */
static _Noreturn void become(const struct spawn *spawn, pid_t parent, int gate)
{
    char go;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent || read(gate, &go, 1) != 1)
        _exit(127);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    signal(SIGTTOU, SIG_IGN); /* its group is not the terminal's, yet it may write there */
    for (size_t i = 0; spawn->env && i < spawn->env->count; i++)
        putenv(spawn->env->items[i]);
    /* Not execvp, which would hand a damaged program to the shell as a script. */
    const char *path = file_on_path(spawn->argv[0]);
    if (path && redirect(spawn))
        execv(path, spawn->argv);
    int code = errno;
    send(gate, &code, sizeof code, MSG_NOSIGNAL);
    _exit(127);
}

static bool release(const struct spawn *spawn, pid_t pid, int gate, struct error *err)
{
    setpgid(pid, pid);
    cleanup_add_group(pid);
    if (spawn->cpus && sched_setaffinity(pid, sizeof *spawn->cpus, spawn->cpus) != 0)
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
    signal(SIGCHLD, SIG_DFL); /* ignored, as a parent may leave it, it would lose the status */
    pid_t parent = getpid(), pid = fork();
    if (pid == 0)
        become(spawn, parent, gate[1]);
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

bool process_has_ended(pid_t pid)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT | WNOHANG) != 0 || info.si_pid == pid;
}

/* The group is killed while its leader is not yet reaped, so its number cannot be another's. */
static int reap(pid_t pid)
{
    int status = 0;
    kill(-pid, SIGKILL);
    kill(pid, SIGKILL);
    cleanup_drop_group(pid);
    TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
    return status;
}

static int await_end(pid_t pid)
{
    siginfo_t info;
    TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)pid, &info, WEXITED | WNOWAIT));
    return reap(pid);
}

int process_stop(pid_t pid, uint64_t grace_ns)
{
    uint64_t start = clock_now();
    for (uint64_t waited = 0; waited < grace_ns && !process_has_ended(pid);
         waited = clock_now() - start)
        usleep((useconds_t)(MIN(waited / 8, 10 * MILLISECOND) / MICROSECOND) + 20);
    return reap(pid);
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

bool process_run_within(const struct spawn *spawn, uint64_t timeout_ns, struct error *err)
{
    uint64_t start = clock_now();
    pid_t pid = process_start(spawn, err);
    if (pid < 0)
        return false;
    int status = timeout_ns ? process_stop(pid, timeout_ns) : await_end(pid);
    if (status == 0)
        return true;
    if (timeout_ns && clock_now() - start >= timeout_ns)
        error_format(err, "timed out (-timeout)");
    else
        process_describe(status, err);
    return error_wrap(err, "%s", spawn->argv[0]);
}

bool process_run(const struct spawn *spawn, struct error *err)
{
    return process_run_within(spawn, 0, err);
}
