/* Whole-file reads and writes. */
#include "base/file.h"

#include "base/cleanup.h"
#include "base/memory.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool read_all(int fd, const char *path, size_t limit, struct buffer *into, struct error *err)
{
    enum { CHUNK = 1 << 16 };
    struct stat status;
    bool fits = fstat(fd, &status) != 0 || (size_t)status.st_size <= limit;
    for (size_t total = 0; fits;) {
        ssize_t got = read(fd, buffer_reserve(into, CHUNK), CHUNK);
        buffer_advance(into, got > 0 ? (size_t)got : 0);
        if (got == 0)
            return true;
        if (got < 0 && errno != EINTR)
            return error_errno(err, "cannot read %s", path);
        total += got > 0 ? (size_t)got : 0;
        fits = total <= limit;
    }
    return error_set(err, "%s is larger than the limit of %g MiB", path, (double)limit / (1 << 20));
}

bool file_read(const char *path, size_t limit, struct buffer *into, struct error *err)
{
    if (strcmp(path, "-") == 0)
        return read_all(STDIN_FILENO, "standard input", limit, into, err);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return error_errno(err, "cannot open %s", path);
    bool ok = read_all(fd, path, limit, into, err);
    close(fd);
    return ok;
}

char *file_on_path(const char *name, const struct strings *env)
{
    if (strchr(name, '/'))
        return access(name, X_OK) == 0 ? xstrdup(name) : NULL;
    const char *dirs = getenv("PATH");
    for (size_t i = 0; env && i < env->count; i++)
        if (starts_with(env->items[i], "PATH="))
            dirs = env->items[i] + strlen("PATH=");
    for (const char *at = dirs ? dirs : "/bin:/usr/bin";; at++) {
        int length = (int)strcspn(at, ":");
        char *path = xprintf("%.*s%s%s", length, at, length ? "/" : "./", name);
        struct stat status;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0)
            return path;
        free(path);
        at += length;
        errno = ENOENT;
        if (!*at)
            return NULL;
    }
}

/* Our own output that goes to this file, or 0. To replace the file would lose what was printed. */
static int stream_to(const char *path)
{
    struct stat file, stream;
    if (stat(path, &file) != 0)
        return 0;
    for (int fd = STDOUT_FILENO; fd <= STDERR_FILENO; fd++)
        if (fstat(fd, &stream) == 0 && stream.st_dev == file.st_dev && stream.st_ino == file.st_ino)
            return fd;
    return 0;
}

enum file_content file_content(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0)
        return FILE_NOTHING;
    if (!S_ISREG(status.st_mode) || stream_to(path))
        return FILE_SPECIAL;
    if (status.st_size == 0)
        return FILE_NOTHING;
    char magic[SELFMAG];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    bool whole = fd >= 0 && read(fd, magic, sizeof magic) == sizeof magic;
    if (fd >= 0)
        close(fd);
    if (whole && memcmp(magic, ELFMAG, SELFMAG) == 0)
        return FILE_ELF;
    return whole && memcmp(magic, "#!", 2) == 0 ? FILE_SCRIPT : FILE_OTHER;
}

static char *resolve(const char *path)
{
    char *whole = realpath(path, NULL);
    if (whole)
        return whole;
    char *copy = xstrdup(path), *folder = realpath(dirname(copy), NULL);
    const char *slash = strrchr(path, '/');
    whole = folder ? xprintf("%s/%s", folder, slash ? slash + 1 : path) : xstrdup(path);
    free(folder);
    free(copy);
    return whole;
}

bool file_same(const char *a, const char *b)
{
    char *first = resolve(a), *second = resolve(b);
    bool same = strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

bool fd_write(int fd, const void *data, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t wrote = write(fd, (const char *)data + done, size - done);
        if (wrote < 0 && errno != EINTR)
            return false;
        done += wrote > 0 ? (size_t)wrote : 0;
    }
    return true;
}

/* A new file beside the one that it will replace. */
struct draft {
    char *target, *path;
    int fd;
};

static mode_t mode_for(const char *target)
{
    struct stat status;
    if (stat(target, &status) == 0)
        return status.st_mode & 0777;
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

static bool draft_open(struct draft *draft, const char *path)
{
    char *resolved = realpath(path, NULL); /* a symbolic link stays one */
    draft->target = resolved ? resolved : xstrdup(path);
    draft->path = xprintf("%s.XXXXXX", draft->target);
    draft->fd = -1;
    if (!*path || (resolved && access(resolved, W_OK) != 0))
        return false;
    draft->fd = mkostemp(draft->path, O_CLOEXEC);
    if (draft->fd >= 0)
        cleanup_add_path(draft->path);
    return draft->fd >= 0;
}

static void draft_close(struct draft *draft)
{
    if (draft->fd >= 0) {
        close(draft->fd);
        unlink(draft->path);
    }
    free(draft->path);
    free(draft->target);
}

static bool is_special(const char *path, struct stat *status)
{
    return stat(path, status) == 0 && !S_ISREG(status->st_mode);
}

bool folder_make(const char *path, struct error *err)
{
    bool ok = true;
    for (const char *end = path; ok && *end;) {
        end = strchrnul(end + 1, '/');
        char *folder = xstrndup(path, (size_t)(end - path));
        ok = mkdir(folder, 0777) == 0 || errno == EEXIST ||
             error_errno(err, "cannot make %s", folder);
        free(folder);
    }
    return ok;
}

bool file_check_writable(const char *path, struct error *err)
{
    if (stream_to(path))
        return true;
    struct stat status;
    if (is_special(path, &status)) {
        if (S_ISDIR(status.st_mode))
            return error_set(err, "cannot write %s: it is a directory", path);
        return access(path, W_OK) == 0 || error_errno(err, "cannot write %s", path);
    }
    struct draft draft;
    bool ok = draft_open(&draft, path) || error_errno(err, "cannot write %s", path);
    draft_close(&draft);
    return ok;
}

static bool write_in_place(const char *path, const void *data, size_t size, struct error *err)
{
    int fd = open(path, O_WRONLY | O_CLOEXEC);
    bool ok = (fd >= 0 && fd_write(fd, data, size)) || error_errno(err, "cannot write %s", path);
    if (fd >= 0)
        close(fd);
    return ok;
}

bool file_write(const char *path, const void *data, size_t size, struct error *err)
{
    int stream = stream_to(path);
    if (stream)
        return fd_write(stream, data, size) || error_errno(err, "cannot write %s", path);
    struct stat status;
    if (is_special(path, &status))
        return write_in_place(path, data, size, err);
    struct draft draft;
    bool ok = draft_open(&draft, path) && fd_write(draft.fd, data, size) &&
              fchmod(draft.fd, mode_for(draft.target)) == 0 && fsync(draft.fd) == 0 &&
              rename(draft.path, draft.target) == 0;
    if (!ok)
        error_format_errno(err, "cannot write %s", path);
    draft_close(&draft);
    return ok;
}
