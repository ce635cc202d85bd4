/*
 * What cperf and its launcher say on their socket. The command's process sends its pid_t and waits
 * for one byte before its exec; when it has ended, the launcher sends an outcome.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/resource.h>

struct outcome {
    int exec_errno; /* 0 if the command started */
    int status;
    /* From just before the exec: */
    struct rusage usage;
    uint64_t wall_ns;
    /* Its first thread's time on a CPU, and the part of `wall_ns` spent waiting for one; or 0. */
    uint64_t own_cpu_ns, queued_ns;
    bool never_slept; /* that thread could have run for all of `wall_ns` */
};
