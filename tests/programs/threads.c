/* Threads that call every function of the library at the same time. */
#include <cperf.h>

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

static void *allocate(void *unused)
{
    void *block = malloc(100);
    cperf_keep(block);
    free(block);
    return unused;
}

/*
 * ThreadSanitizer sees no race with a thread that ends its batch before another wakes from the
 * barrier. This makes the threads overlap, and being relaxed it hides nothing.
 */
static void await_all(int threads)
{
    static atomic_int arrived;
    atomic_fetch_add_explicit(&arrived, 1, memory_order_relaxed);
    while (atomic_load_explicit(&arrived, memory_order_relaxed) < threads)
        sched_yield();
}

CPERF_BENCH_PARALLEL(Busy, "size=100")
{
    cperf_set_bytes(b, (uint64_t)cperf_param_int(b, "size"));
    int rounds = 0;
    CPERF_LOOP(b) {
        if (rounds++ == 0)
            await_all(cperf_threads(b));
        allocate(NULL);
        cperf_pause(b);
        allocate(NULL);
        cperf_resume(b);
    }
    cperf_metric(b, cperf_threads(b), "threads");
    cperf_metric(b, (double)cperf_iterations(b), "iterations");
}

CPERF_BENCH_PARALLEL(Racing)
{
    static int unguarded;
    int rounds = 0;
    CPERF_LOOP(b) {
        if (rounds++ == 0)
            await_all(cperf_threads(b));
        cperf_keep(unguarded++);
    }
}

CPERF_BENCH_PARALLEL(Spawning)
{
    CPERF_LOOP(b) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, allocate, NULL) != 0)
            cperf_fail(b, "no thread");
        pthread_join(thread, NULL);
    }
}

CPERF_BENCH_PARALLEL(Failing)
{
    CPERF_LOOP(b) {
        cperf_fail(b, "thread %d gives up", cperf_thread(b));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
