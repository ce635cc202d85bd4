/* Takes a stopped thread out of the cache, to the state that it would have natively, and back. */
#pragma once

#include "counters/trace/ptrace/threads.h"

/* Whether it has just sent itself a trap's signal. */
bool context_at_trap(const struct traced_thread *thread);
/* Whether a thread in the cache is among the system calls that send it. */
bool context_in_trap_routine(const struct traced_thread *thread);
/*
 * Where in the translated code a thread is; false if it is not in the cache. One in the trap
 * routine is first put back to where it entered that.
 */
bool context_find(struct traced_thread *thread, struct code_point *point);
/* Gives it the program's own registers, and settles the counts of the block that it was in. */
void context_restore(struct thread_set *set, struct traced_thread *thread, struct code_point point);
/* Both of those. */
void context_leave(struct thread_set *set, struct traced_thread *thread);

/* Lets a thread that is out of the cache go on: in the cache, or parked or released if all are. */
void context_proceed(struct thread_set *set, struct traced_thread *thread);
/* Tells its area what the kernel holds for the thread. */
void context_describe(struct traced_thread *thread);
