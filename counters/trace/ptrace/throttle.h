/*
 * A signal costs a traced thread five stops. If the next one is always due by then, as from a fast
 * timer, the thread would never get on. So it is given a slice of time with its signals held back.
 */
#pragma once

#include "counters/trace/ptrace/tracee.h"

/* Starts zeroed. */
struct signal_throttle {
    uint64_t returned_to; /* where the last handler's return resumed the thread */
    unsigned repeats;     /* signals in a row that found it still there */
    uint64_t until_ns;    /* the slice's end, or 0 */
    bool masked;
    uint64_t own_mask;
};

/* The thread has stopped for this signal, and is still where that found it. */
void throttle_note_signal(struct signal_throttle *throttle, const struct tracee *tracee,
                          const siginfo_t *info);
/* A handler has returned. Starts a slice if one is due. */
void throttle_note_return(struct signal_throttle *throttle);

/* Resumes it in the cache. During a slice it also stops at system calls, which could see the mask.
 */
void throttle_resume(struct signal_throttle *throttle, struct tracee *tracee,
                     enum __ptrace_request request);
/* Call first at every stop: gives it back its own mask. */
void throttle_unmask(struct signal_throttle *throttle, const struct tracee *tracee);
/* Ends the slice, and has the kernel look for pending signals. */
void throttle_end(struct signal_throttle *throttle, const struct tracee *tracee);
/* Ends it if its time is up. Returns whether it goes on. */
bool throttle_poll(struct signal_throttle *throttle, const struct tracee *tracee);
