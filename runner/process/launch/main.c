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
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

/* Shared with the child until its exec. */
struct start {
    uint64_t time;
    struct rusage usage;
    int exec_errno;
};

static _Noreturn void become(const char *path, char **command, int socket, struct start *start)
{
    pid_t self = getpid();
    char go;
    prctl(PR_SET_PDEATHSIG, SIGKILL); /* in case it leaves the process group */
    if (write(socket, &self, sizeof self) == sizeof self && read(socket, &go, 1) == 1) {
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
    if (child < 0 || wait4(child, &outcome.status, 0, &outcome.usage) != child)
        return EXIT_FAILURE;
    outcome.wall_ns = clock_now() - start->time;
    outcome.exec_errno = start->exec_errno;
    deduct(&outcome.usage, &start->usage);
    return write(socket, &outcome, sizeof outcome) == sizeof outcome ? EXIT_SUCCESS : EXIT_FAILURE;
}
