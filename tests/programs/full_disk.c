/* Preloaded, it lets the files under $FULL_DISK take a few bytes each and no more. */
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { ROOM = 20 };

static int is_on_full_disk(int fd)
{
    const char *disk = getenv("FULL_DISK");
    char link[32], path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    return disk && readlink(link, path, sizeof path - 1) > 0 &&
           strncmp(path, disk, strlen(disk)) == 0;
}

ssize_t write(int fd, const void *buf, size_t n)
{
    if (is_on_full_disk(fd)) {
        off_t room = ROOM - lseek(fd, 0, SEEK_CUR);
        if (room <= 0) {
            errno = ENOSPC;
            return -1;
        }
        n = n < (size_t)room ? n : (size_t)room;
    }
    return syscall(SYS_write, fd, buf, n);
}
