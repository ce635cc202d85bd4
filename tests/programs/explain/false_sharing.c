// timed gcc -O2 -pthread -DALIGN=8 | gcc -O2 -pthread -DALIGN=128 | false-sharing old
// record_requests;
/* In old, each endpoint's two per-thread atomic counters share a cache line; new pads them apart.
 */
#define _GNU_SOURCE
#include <cperf.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdint.h>

struct shard {
    _Alignas(ALIGN) _Atomic uint64_t bytes;
};
static struct endpoint {
    _Alignas(128) struct shard shard[2];
} endpoints[8];
static _Alignas(128) atomic_int stop;
static _Alignas(128) uint16_t sizes[2048];

__attribute__((noinline)) void record_requests(int thread, const uint16_t *size, int n)
{
    for (int i = 0; i < n; i++)
        atomic_fetch_add(&endpoints[size[i] % 8].shard[thread].bytes, size[i]);
}

static void run_on(int cpu)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    CPU_SET(cpu, &set);
    sched_setaffinity(0, sizeof set, &set);
}

static void *second_server(void *arg)
{
    run_on(1);
    while (!atomic_load(&stop))
        record_requests(1, sizes, 2048);
    return arg;
}

CPERF_BENCH(Case)
{
    pthread_t other;
    for (uint32_t i = 0, x = 1; i < 2048; i++)
        sizes[i] = (x = x * 1664525 + 1013904223) >> 21;
    pthread_create(&other, NULL, second_server, NULL);
    run_on(0);
    CPERF_LOOP(b) {
        record_requests(0, sizes, cperf_opaque(2048));
    }
    atomic_store(&stop, 1);
    pthread_join(other, NULL);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
