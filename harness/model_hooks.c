/* Callgrind's client requests. Outside valgrind they do nothing. */
#include "harness/model_hooks.h"

#include <sys/single_threaded.h>
#include <valgrind/callgrind.h>

void model_batch_start(void)
{
    CALLGRIND_START_INSTRUMENTATION;
    CALLGRIND_ZERO_STATS;
}

void model_batch_stop(void)
{
    CALLGRIND_DUMP_STATS;
}

/*
 * Collection is each thread's own state; only instrumentation is the whole process's. To stop that
 * is slow and empties the modelled caches, so a program with one thread is spared it.
 */
void model_collect(bool on, bool all_threads)
{
    static __thread bool off, stopped;
    if (stopped) {
        stopped = false;
        CALLGRIND_START_INSTRUMENTATION;
    } else if (!on && all_threads && !__libc_single_threaded) {
        stopped = true;
        CALLGRIND_STOP_INSTRUMENTATION;
    } else if (on == off) {
        off = !on;
        CALLGRIND_TOGGLE_COLLECT;
    }
}
