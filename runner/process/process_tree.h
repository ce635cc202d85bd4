/* A running process and all that descend from it, followed through /proc. */
#pragma once

#include "base/buffer.h"

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* Totals since the processes began. */
struct spent {
    uint64_t cpu_ns, page_faults;
};

struct tree_member {
    pid_t pid, parent;
    bool ended; /* and waits to be reaped */
    uint64_t threads, rss_bytes, kernel_ns;
    struct spent own, reaped; /* by itself, and by the children that it waited for */
};

/* Start as `{.root = pid}`, then call process_tree_update. */
struct process_tree {
    pid_t root;
    struct tree_member *members;
    size_t count;
    uint64_t threads, rss_bytes; /* sums, so a page that two processes share counts twice */
    struct spent spent;          /* by present and past members */

    struct spent departed;
    pid_t *outsiders; /* sorted: the other processes at the last update */
    size_t outsider_count;
};

/* Looks again. Returns whether the root still runs. */
bool process_tree_update(struct process_tree *tree);
void process_tree_free(struct process_tree *tree);

/* The ids of all processes, for the caller to free. */
pid_t *process_list(size_t *count);
/* A file in /proc/PID; empty if the process is gone. Its data is never NULL. */
struct buffer process_read(pid_t pid, const char *name);
/* The most that the process has had resident since its exec; 0 if it is gone. */
uint64_t process_peak_rss(pid_t pid);

/* The time that the process has spent in the kernel; 0 if it is gone. */
uint64_t process_kernel_ns(pid_t pid);

/* Adds the files that the process has mapped as code; none if it is gone. */
void process_code_files(pid_t pid, struct strings *paths);
