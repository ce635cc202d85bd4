// timed gcc -O2 -pthread -DGAP=32 | gcc -O2 -pthread -DGAP=1 | false-sharing new add_progress;
/* In new, two threads' plain counters share a cache line. */
#include <cperf.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static _Alignas(128) long progress[64];
static _Alignas(128) int stop;

__attribute__((noinline)) void add_progress(long *counter, int n)
{
    for (int i = 0; i < n; i++) {
        __atomic_store_n(counter, *counter + i, __ATOMIC_SEQ_CST);
    }
}

static void *helper(void *unused)
{
    while (!__atomic_load_n(&stop, __ATOMIC_RELAXED))
        add_progress(&progress[GAP], 2000);
    return unused;
}

CPERF_BENCH(Case)
{
    pthread_t thread;
    pthread_create(&thread, NULL, helper, NULL);
    CPERF_LOOP(b) {
        add_progress(&progress[0], cperf_opaque(2000));
    }
    __atomic_store_n(&stop, 1, __ATOMIC_RELAXED);
    pthread_join(thread, NULL);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
