/* The harness's markers, which say when threads count. */
#pragma once

#include "counters/trace/ptrace/threads.h"

/* The thread has just passed a marker, and is out of the cache. */
void markers_obey(struct thread_set *set, struct traced_thread *thread);
/* The thread, which is out of the cache, is about to get a child or another thread. */
void markers_before_clone(struct thread_set *set, const struct traced_thread *parent);
/* Says which threads can pause without a trap. Call when threads have come or gone. */
void markers_update(struct thread_set *set);
