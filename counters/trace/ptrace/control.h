/* What is done to all traced threads at once. */
#pragma once

#include "counters/trace/ptrace/threads.h"

/* Takes on a process and its descendants, and leaves them parked. */
bool control_attach(struct thread_set *set, pid_t pid, struct error *err);
/* Returns once no thread is in its cache or can enter it. */
void control_park(struct thread_set *set);
/* Empties the caches that are stale and lets the parked threads go on; after a refusal, natively.
 */
void control_resume(struct thread_set *set);
void control_release(struct thread_set *set);
