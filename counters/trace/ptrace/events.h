/* Answers the stops of traced threads. */
#pragma once

#include "counters/trace/ptrace/threads.h"

/* Waits for some, and answers them. Returns early if a signal interrupts the wait. */
void events_answer(struct thread_set *set);
