/*
 * All that counters/ asks of the kernel. A test that defines these functions itself links without
 * kernel.c, and so can stand in for any machine.
 */
#pragma once

#include "base/buffer.h"

#include <linux/perf_event.h>
#include <sched.h>
#include <stdbool.h>
#include <sys/types.h>

/*
 * perf_event_open, close-on-exec and through signals. It raises the limit on descriptors before
 * they run short. On failure -1, and errno says why.
 */
int kernel_open(const struct perf_event_attr *attr, pid_t pid, int cpu, int group_fd);
/* Starts the group that this descriptor leads. */
bool kernel_enable(int fd);
ssize_t kernel_read(int fd, void *into, size_t size);
void kernel_close(int fd);

/* Maps an event's ring, control page included; NULL if that much cannot be locked. */
void *kernel_map(int fd, size_t size);
void kernel_unmap(void *ring, size_t size);
/* Sends an event's records to the ring of another. */
bool kernel_redirect(int fd, int ring_fd);

/* The CPUs that a thread may use; 0 is the calling one. */
bool kernel_get_affinity(pid_t tid, cpu_set_t *cpus);
bool kernel_set_affinity(const cpu_set_t *cpus);

/* A file in /proc or /sys without its last newline, for the caller to free; else NULL. */
char *kernel_setting(const char *path);
/* Adds the names in a folder there, in order. */
void kernel_list(const char *folder, struct strings *names);
