/* Child processes that never outlive this one, nor does anything that they start. */
#pragma once

#include "base/buffer.h"
#include "runner/process/supervise.h"

#include <sched.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/types.h>

/* Only `argv` is needed. Standard input is /dev/null, and output goes to our standard error. */
struct spawn {
    char *const *argv;         /* argv[0] is looked for on PATH */
    const struct strings *env; /* KEY=VALUE, on top of ours */
    const cpu_set_t *cpus;
    const char *folder; /* if not NULL, its working directory */
    int in_fd;          /* if not 0, its standard input, from input_open */
    int out_fd, err_fd; /* if not 0, where its standard output and error go */
    int keep_fd;        /* if not 0, a descriptor that stays open across exec */
    /* Runs in this process while the child waits before its exec: the time to open counters. */
    bool (*before_exec)(void *context, pid_t pid, struct error *err);
    void *context;
};

/* Returns after the exec, or -1. The child is its keeper's, so waitpid does not know it. */
pid_t process_start(const struct spawn *spawn, struct error *err);

/* Gives the child `grace_ns` to end, kills all that is left, and returns its wait status. */
int process_stop(pid_t pid, uint64_t grace_ns);

/* Such as "exited with status 3" or "killed by SIGSEGV (Segmentation fault)". */
void process_describe(int status, struct error *into);

/* Runs a command to its end, and fails unless its status is 0. */
bool process_run(const struct spawn *spawn, struct error *err);
/* The same, with a timeout, polling or progress. */
bool process_run_under(const struct spawn *spawn, struct supervision *supervision,
                       struct error *err);
