/* The one loop in which cperf waits for what it runs, and the interrupt that ends such waits. */
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <sys/types.h>

/* Any field may be zero. */
struct supervision {
    uint64_t timeout_ns, waited_ns; /* over all waits together */
    void (*poll)(void *context);    /* called every few milliseconds of a wait */
    void *context;
    void (*progress)(const char *label); /* called about ten times a second, or more */
    const char *label;
};

/*
 * Waits until `fd` can be read, unless it is -1, or the child `pid` has ended, unless it is 0.
 * Fails on the timeout or an interrupt, after which the caller kills the child.
 */
bool supervise(struct supervision *supervision, int fd, pid_t pid, struct error *err);
/* Whether that is why a wait failed. */
bool supervision_timed_out(const struct supervision *supervision);

/* From now on the first SIGINT or SIGTERM only ends all waits; a second ends the program. */
void interrupt_catch(void);
/* The signal that came, or 0. Raise it when the results so far are printed. */
int interrupt_signal(void);
