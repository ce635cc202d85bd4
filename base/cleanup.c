/*
 * A janitor process holds the list of what to remove, and acts when its socket closes. That
 * covers signals that no handler sees, and keeps the handlers down to "close and wait".
 */
#include "base/cleanup.h"

#include "base/buffer.h"
#include "base/memory.h"

#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const int fatal_signals[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static int janitor_socket = -1;
static pid_t janitor, owner;

/* A build may leave folders that even their owner cannot write to, as Go's module cache is. */
static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk)
{
    (void)status, (void)type;
    if (remove(path) != 0 && errno == EACCES && walk->level > 0) {
        char *folder = xstrndup(path, (size_t)walk->base);
        chmod(folder, S_IRWXU);
        remove(path);
        free(folder);
    }
    return 0;
}

void remove_tree(const char *path)
{
    if (path)
        nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

static _Noreturn void serve(int socket)
{
    setsid();
    prctl(PR_SET_NAME, "janitor");
    dup2(socket, STDIN_FILENO);
    closefrom(STDOUT_FILENO);

    struct strings paths = {0};
    for (char path[PATH_MAX + 1] = ""; recv(STDIN_FILENO, path, PATH_MAX, 0) > 0;)
        strings_add(&paths, path);
    for (size_t i = 0; i < paths.count; i++)
        remove_tree(paths.items[i]);
    _exit(0);
}

static void await_janitor(void)
{
    if (getpid() != owner)
        return;
    owner = 0;
    shutdown(janitor_socket, SHUT_RD);
    close(janitor_socket);
    /* What this thread traces is not gone until it is reaped. The tracer's thread needs its own. */
    for (pid_t pid = 0; pid >= 0 && pid != janitor;)
        pid = (pid_t)TEMP_FAILURE_RETRY(waitpid(-1, NULL, __WALL | __WNOTHREAD));
}

void cleanup_raise(int signal_number)
{
    await_janitor();
    raise(signal_number);
}

/* A signal that is ignored, as under nohup, or that a command handles itself, stays so. */
static void watch_signals(void)
{
    struct sigaction wanted = {.sa_handler = cleanup_raise, .sa_flags = (int)SA_RESETHAND};
    for (size_t i = 0; i < COUNT_OF(fatal_signals); i++) {
        struct sigaction current;
        if (sigaction(fatal_signals[i], NULL, &current) == 0 && current.sa_handler == SIG_DFL)
            sigaction(fatal_signals[i], &wanted, NULL);
    }
}

static void start_janitor(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return;
    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    janitor = fork();
    if (janitor == 0) {
        close(ends[0]);
        serve(ends[1]);
    }
    close(ends[1]);
    janitor_socket = ends[0];
    if (janitor > 0) {
        owner = getpid();
        atexit(await_janitor);
        watch_signals();
    }
    sigprocmask(SIG_SETMASK, &before, NULL);
}

int cleanup_ending_fd(void)
{
    if (janitor_socket < 0)
        start_janitor();
    return janitor_socket;
}

void cleanup_add_path(const char *path)
{
    send(cleanup_ending_fd(), path, strlen(path) + 1, MSG_NOSIGNAL);
}

char *temp_dir_new(struct error *err)
{
    const char *parent = getenv("TMPDIR");
    if (!parent || !*parent)
        parent = "/tmp";
    char *pattern = xprintf("%s/cperf-XXXXXX", parent);
    char *path = mkdtemp(pattern) ? realpath(pattern, NULL) : NULL;
    if (path)
        cleanup_add_path(path);
    else
        error_format_errno(err, "cannot make a temporary directory in %s (set TMPDIR)", parent);
    free(pattern);
    return path;
}
