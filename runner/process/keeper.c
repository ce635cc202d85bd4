/*
 * On its socket a keeper sends the child's id, then a 0 if the child ends by itself. When our end
 * is shut or closed, it kills everything and sends the child's wait status.
 */
#include "runner/process/keeper.h"

#include "base/cleanup.h"
#include "base/clock.h"
#include "base/hash.h"
#include "runner/process/process_tree.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SOCKET_FD, ENDING_FD, SIGNALS_FD, KEEPER_FDS };

struct keeper {
    pid_t pid;
    int socket;
};

static struct hash keepers; /* by their children's ids */

static void send_number(int number)
{
    send(SOCKET_FD, &number, sizeof number, MSG_NOSIGNAL);
}

/* Leaves the child itself unreaped, and returns whether it has ended. */
static bool reap_orphans(pid_t child)
{
    for (;;) {
        siginfo_t info = {0};
        waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT);
        if (!info.si_pid || info.si_pid == child)
            return info.si_pid;
        waitpid(info.si_pid, NULL, 0);
    }
}

static void wait_for_close(pid_t child)
{
    struct pollfd fds[] = {{SOCKET_FD, POLLIN, 0}, {ENDING_FD, POLLIN, 0}, {SIGNALS_FD, POLLIN, 0}};
    while (!fds[SOCKET_FD].revents && !fds[ENDING_FD].revents) {
        struct signalfd_siginfo info;
        if (poll(fds, KEEPER_FDS, -1) > 0 && fds[SIGNALS_FD].revents &&
            read(SIGNALS_FD, &info, sizeof info) > 0 && reap_orphans(child)) {
            fds[SIGNALS_FD].fd = -1;
            send_number(0);
        }
    }
}

/* waitid knows only our own children, whose ids cannot pass to another until we reap them. */
static bool kill_children(void)
{
    bool killed = false;
    size_t count;
    pid_t *ids = process_list(&count);
    for (size_t i = 0; i < count; i++)
        if (waitid(P_PID, (id_t)ids[i], &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT) == 0)
            killed |= kill(ids[i], SIGKILL) == 0;
    free(ids);
    return killed;
}

static _Noreturn void keep(pid_t child, int socket, int ending)
{
    setsid(); /* out of reach of what is sent to cperf's group */
    prctl(PR_SET_NAME, "keeper");
    sigset_t deaths;
    sigemptyset(&deaths);
    sigaddset(&deaths, SIGCHLD);
    dup2(socket, SOCKET_FD);
    dup2(ending, ENDING_FD);
    closefrom(SIGNALS_FD);
    signalfd(-1, &deaths, 0);
    send_number(child);
    wait_for_close(child);

    int status = 0;
    kill(-child, SIGKILL);
    kill(child, SIGKILL);
    waitpid(child, &status, 0);
    /* Each death hands us the next generation. */
    for (pid_t reaped = 0; reaped >= 0;) {
        reaped = waitpid(-1, NULL, WNOHANG);
        if (reaped == 0)
            reaped = kill_children() ? wait(NULL) : -1;
    }
    send_number(status);
    _exit(0);
}

/* Returns in the child alone. */
static void become_keeper(int socket, int ending)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t keeper = getpid(), child = fork();
    if (child < 0)
        _exit(EXIT_FAILURE);
    setpgid(child, child);
    if (child > 0)
        keep(child, socket, ending);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != keeper)
        _exit(EXIT_FAILURE);
}

static bool receive_number(const struct keeper *keeper, int *number)
{
    return TEMP_FAILURE_RETRY(recv(keeper->socket, number, sizeof *number, 0)) == sizeof *number;
}

static void keeper_close(const struct keeper *keeper)
{
    close(keeper->socket);
    if (keeper->pid > 0)
        TEMP_FAILURE_RETRY(waitpid(keeper->pid, NULL, 0));
}

pid_t keeper_fork(void)
{
    int ends[2], ending = cleanup_ending_fd();
    if (ending < 0 || socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    struct keeper keeper = {fork(), ends[0]};
    if (keeper.pid == 0) {
        close(ends[0]);
        become_keeper(ends[1], ending);
        return 0;
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
    close(ends[1]);
    pid_t child;
    if (!receive_number(&keeper, &child)) {
        keeper_close(&keeper);
        errno = EAGAIN;
        return -1;
    }
    *(struct keeper *)hash_add(&keepers, &child, sizeof child, sizeof keeper) = keeper;
    return child;
}

pid_t keeper_of(pid_t child)
{
    const struct keeper *keeper = hash_find(&keepers, &child, sizeof child);
    return keeper ? keeper->pid : 0;
}

bool keeper_await(pid_t child, uint64_t timeout_ns)
{
    const struct keeper *keeper = hash_find(&keepers, &child, sizeof child);
    struct timespec limit = {(time_t)(timeout_ns / SECOND), (long)(timeout_ns % SECOND)};
    return !keeper ||
           TEMP_FAILURE_RETRY(ppoll(&(struct pollfd){keeper->socket, POLLIN, 0}, 1, &limit, NULL));
}

int keeper_end(pid_t child)
{
    int status = SIGKILL; /* if its keeper was killed, so was the child */
    struct keeper *keeper = hash_find(&keepers, &child, sizeof child);
    if (!keeper)
        return status;
    shutdown(keeper->socket, SHUT_WR);
    while (receive_number(keeper, &status))
        continue;
    keeper_close(keeper);
    hash_remove(&keepers, keeper);
    return status;
}
