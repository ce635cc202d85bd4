/*
 * The launcher, `launch SOCKET PATH NAME ARG...`: runs and times one command for `cperf exec`.
 * The kernel's peak RSS includes what a process had before its exec, and its time includes tearing
 * that down. So the command's parent is this program, which has next to nothing, and not cperf.
 */
#include "base/clock.h"
#include "runner/process/launcher_wire.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* A thread's time on a CPU, and in the queue for one. */
struct schedstat {
    uint64_t cpu_ns, queued_ns;
};

/* Shared with the child until its exec. */
struct start {
    uint64_t time;
    struct rusage usage;
    struct schedstat own;
    uint64_t launcher_queued_ns;
    int exec_errno;
};

/* Leaves the zeroed `text` empty if the kernel does not say. */
static void read_proc(pid_t pid, const char *name, char *text, size_t size)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (read(fd, text, size - 1) <= 0)
        *text = '\0';
    close(fd);
}

static struct schedstat read_schedstat(pid_t pid)
{
    char text[96] = "", *rest;
    read_proc(pid, "schedstat", text, sizeof text);
    uint64_t cpu_ns = strtoull(text, &rest, 10);
    return (struct schedstat){cpu_ns, strtoull(rest, NULL, 10)};
}

/*
 * A process's last switch counts as a voluntary one, and a zombie that we preempted has yet to make
 * it. Since Linux 5.16, the field `wchan` is 1 once it has; before, it stays 0.
 */
static bool made_last_switch(pid_t zombie)
{
    enum { NAME_FIELD = 2, WCHAN_FIELD = 35 };
    char text[1024] = "";
    read_proc(zombie, "stat", text, sizeof text);
    const char *at = strrchr(text, ')');
    for (int field = NAME_FIELD; at && field < WCHAN_FIELD; field++)
        at = strchr(at + 1, ' ');
    return at && at[1] == '1';
}

static _Noreturn void become(const char *path, char **command, int socket, struct start *start)
{
    pid_t self = getpid();
    char go;
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* in case it leaves the process group */
    if (write(socket, &self, sizeof self) == sizeof self && read(socket, &go, 1) == 1) {
        start->launcher_queued_ns = read_schedstat(getppid()).queued_ns;
        start->own = read_schedstat(self);
        getrusage(RUSAGE_SELF, &start->usage);
        start->time = clock_now();
        execv(path, command);
        start->exec_errno = errno;
    }
    _exit(EXIT_FAILURE);
}

/* The fork, and the wait for cperf, are not the command's work. */
static void deduct(struct rusage *usage, const struct rusage *before)
{
    timersub(&usage->ru_utime, &before->ru_utime, &usage->ru_utime);
    timersub(&usage->ru_stime, &before->ru_stime, &usage->ru_stime);
    usage->ru_minflt -= before->ru_minflt;
    usage->ru_majflt -= before->ru_majflt;
    usage->ru_nvcsw -= before->ru_nvcsw;
    usage->ru_nivcsw -= before->ru_nivcsw;
}

int main(int argc, char **argv)
{
    int socket = argc > 3 ? (int)strtol(argv[1], NULL, 10) : -1;
    struct start *start =
        mmap(NULL, sizeof *start, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED || fcntl(socket, F_SETFD, FD_CLOEXEC) != 0)
        return EXIT_FAILURE;
    /* A command may signal its whole process group. */
    sigset_t all, inherited;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &inherited);
    pid_t child = fork();
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &inherited, NULL);
        become(argv[2], argv + 3, socket, start);
    }
    struct outcome outcome = {0};
    if (child < 0 || waitid(P_PID, (id_t)child, &(siginfo_t){0}, WEXITED | WNOWAIT) != 0)
        return EXIT_FAILURE;
    outcome.wall_ns = clock_now() - start->time;
    uint64_t woke_late_ns = read_schedstat(getpid()).queued_ns - start->launcher_queued_ns;
    long last_switches = made_last_switch(child);
    struct schedstat end = read_schedstat(child);
    if (end.cpu_ns) {
        outcome.own_cpu_ns = end.cpu_ns - start->own.cpu_ns;
        outcome.queued_ns = end.queued_ns - start->own.queued_ns + woke_late_ns;
    }
    if (wait4(child, &outcome.status, 0, &outcome.usage) != child)
        return EXIT_FAILURE;
    outcome.exec_errno = start->exec_errno;
    deduct(&outcome.usage, &start->usage);
    outcome.never_slept = outcome.usage.ru_nvcsw == last_switches;
    return write(socket, &outcome, sizeof outcome) == sizeof outcome ? EXIT_SUCCESS : EXIT_FAILURE;
}
