/*
 * A stop ends the system call in which a thread sleeps, and under ptrace so does an ignored signal.
 * The kernel restarts most calls by itself. A write that is partly done, and a wait whose timeout
 * the kernel forgets, are instead made again for the rest, with other arguments.
 */
#pragma once

#include "counters/trace/code/source.h"
#include "counters/trace/ptrace/space.h"

/* Starts zeroed. */
struct blocked_call {
    bool running;                  /* the thread has the registers for the rest */
    bool entered;                  /* and has stopped at its start */
    struct user_regs_struct saved; /* the program's own, meanwhile */
    uint64_t deadline_ns;          /* of a wait, counted from its first interruption; or 0 */
};

/* Whether a stopped thread is about to return from a write with only a part written. */
bool blocked_in_write(const struct code_source *source, const struct tracee *tracee);

/*
 * If the thread's call has such a rest, resumes it for that and returns true. Its rip must be just
 * after a `syscall` instruction.
 */
bool blocked_resume(struct blocked_call *call, const struct code_source *source,
                    struct shared_area *area, struct tracee *tracee);

/*
 * Call at each stop while it is running. Returns true if the thread has been resumed. Otherwise it
 * has the program's registers again, as before the rest.
 */
bool blocked_on_stop(struct blocked_call *call, struct tracee *tracee, bool syscall_stop,
                     bool must_stop);
