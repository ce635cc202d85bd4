/* The real system calls. */
#include "counters/pmu/kernel.h"

#include "base/file.h"
#include "base/memory.h"

#include <dirent.h>
#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A process of many threads takes an event for each thread, or for each thread and CPU. */
int kernel_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0 && limit.rlim_cur < limit.rlim_max)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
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

void *kernel_map(int fd, size_t size)
{
    void *ring = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    return ring == MAP_FAILED ? NULL : ring;
}

void kernel_unmap(void *ring, size_t size)
{
    munmap(ring, size);
}

bool kernel_redirect(int fd, int ring_fd)
{
    return ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring_fd) == 0;
}

bool kernel_get_affinity(pid_t tid, cpu_set_t *cpus)
{
    return sched_getaffinity(tid, sizeof *cpus, cpus) == 0;
}

bool kernel_set_affinity(const cpu_set_t *cpus)
{
    return sched_setaffinity(0, sizeof *cpus, cpus) == 0;
}

char *kernel_setting(const char *path)
{
    struct buffer text = {0};
    bool found = file_read(path, 1 << 24, &text, IGNORE_ERROR) && text.size > 0;
    char *setting =
        found ? xstrndup(text.data, text.size - (text.data[text.size - 1] == '\n')) : NULL;
    buffer_free(&text);
    return setting;
}

void kernel_list(const char *folder, struct strings *names)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            strings_add(names, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
}
