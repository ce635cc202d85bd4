/* The real system calls. */
#include "counters/pmu/kernel.h"

#include "base/file.h"
#include "base/memory.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

int kernel_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    return (int)TEMP_FAILURE_RETRY(
        syscall(SYS_perf_event_open, attr, pid, cpu, group_fd, PERF_FLAG_FD_CLOEXEC));
}

bool kernel_enable(int fd)
{
    return ioctl(fd, PERF_EVENT_IOC_ENABLE, 0) == 0;
}

/* A read fails for the moment that a starting or ending thread has only a part of the group. */
ssize_t kernel_read(int fd, void *into, size_t size)
{
    enum { RETRIES = 100000 };
    ssize_t got = read(fd, into, size);
    for (int retry = 0; got < 0 && errno == ECHILD && retry < RETRIES; retry++) {
        sched_yield();
        got = read(fd, into, size);
    }
    return got;
}

void kernel_close(int fd)
{
    close(fd);
}

bool kernel_get_affinity(cpu_set_t *cpus)
{
    return sched_getaffinity(0, sizeof *cpus, cpus) == 0;
}

bool kernel_set_affinity(const cpu_set_t *cpus)
{
    return sched_setaffinity(0, sizeof *cpus, cpus) == 0;
}

char *kernel_setting(const char *path)
{
    struct buffer text = {0};
    struct error ignored;
    bool found = file_read(path, 1 << 24, &text, &ignored) && text.size > 0;
    char *setting =
        found ? xstrndup(text.data, text.size - (text.data[text.size - 1] == '\n')) : NULL;
    buffer_free(&text);
    return setting;
}
