/* The markers that the tracer looks for. Without it they do nothing. */
#include "harness/markers.h"

#include <stdint.h>
#include <sys/single_threaded.h>

/* Stored benchmark binaries hold these numbers, which counters/trace/code/area.h repeats. */
enum { BATCH_STOP = 0x43540000, BATCH_START, TOGGLE_THREAD, RESUME_ALL = 0x43540004, PAUSE_ALL };

/* Rotations that cancel out and an exchange of a register with itself, with rax at the request. */
static inline void mark(uint64_t marker)
{
    uint64_t request[6] = {marker};
#ifdef __x86_64__
    __asm__ volatile("rol $3, %%rdi; rol $13, %%rdi; rol $61, %%rdi; rol $51, %%rdi\n"
                     "xchg %%rbx, %%rbx"
                     :
                     : "a"(request)
                     : "rdx", "cc", "memory");
#else
    (void)request;
#endif
}

void marker_batch_start(void)
{
    mark(RESUME_ALL);
    mark(BATCH_START);
}

void marker_batch_stop(void)
{
    mark(BATCH_STOP);
}

/* To pause all threads takes a round trip to the tracer, so a program with one is spared it. */
void marker_collect(bool on, bool all_threads)
{
    static __thread bool off, stopped;
    if (stopped) {
        stopped = false;
        mark(RESUME_ALL);
    } else if (!on && all_threads && !__libc_single_threaded) {
        stopped = true;
        mark(PAUSE_ALL);
    } else if (on == off) {
        off = !on;
        mark(TOGGLE_THREAD);
    }
}
