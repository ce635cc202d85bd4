/* Decides what a command reads, and keeps what could be read only once. */
#include "runner/process/input.h"

#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { KEPT_LIMIT = 1 << 30 };

int input_reopen(int fd)
{
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    return open(path, O_RDONLY | O_CLOEXEC);
}

static bool copy_all(int from, bool seekable, int to, struct error *err)
{
    char chunk[1 << 16];
    for (off_t total = 0; total <= KEPT_LIMIT;) {
        ssize_t got =
            seekable ? pread(from, chunk, sizeof chunk, total) : read(from, chunk, sizeof chunk);
        if (got == 0)
            return true;
        if (got < 0 || !fd_write(to, chunk, (size_t)got))
            return error_set(err, "%s", strerror(errno));
        total += got;
    }
    return error_set(err, "it is larger than the limit of 1 GiB for a pipe; put it in a file");
}

/* A file is copied too if only the caller may open it, as under sudo -u. */
static bool take(int from, const struct stat *status, int *fd, struct error *err)
{
    bool once = S_ISFIFO(status->st_mode) || S_ISDIR(status->st_mode) || isatty(from);
    *fd = once ? -1 : input_reopen(from);
    if (*fd >= 0)
        return true;
    *fd = memfd_create("stdin", MFD_CLOEXEC);
    if (*fd < 0)
        return error_set(err, "%s", strerror(errno));
    if (copy_all(from, S_ISREG(status->st_mode), *fd, err))
        return true;
    close(*fd);
    return false;
}

bool input_open(const char *path, int *fd, struct notes *notes, struct error *err)
{
    bool ours = !path || strcmp(path, "-") == 0;
    int from = ours ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    *fd = 0;
    if (from < 0 || fstat(from, &status) != 0)
        return error_errno(err, "cannot open %s", ours ? "standard input" : path);
    bool piped = S_ISFIFO(status.st_mode) || S_ISSOCK(status.st_mode);
    if (!path && piped)
        notes_add(
            notes,
            "standard input is a pipe, and the command does not get it. To give it to every run, "
            "add -stdin -");
    bool ok = (!path && (piped || isatty(from))) || take(from, &status, fd, err);
    if (!ours)
        close(from);
    if (!ok)
        *fd = 0;
    return ok || error_wrap(err, "cannot read %s", ours ? "standard input" : path);
}
