// timed clang -O2 | clang -O2 -DNEW | atomics new count_packets;
/* New takes a lock for each packet, and old one for the batch. */
#include <cperf.h>
#include <pthread.h>
#include <stdint.h>

static pthread_spinlock_t lock;
uint64_t bytes_by_port[16];

__attribute__((noinline)) void count_packets(const uint16_t *sizes, int n)
{
#ifdef NEW
    for (int i = 0; i < n; i++) {
        pthread_spin_lock(&lock);
        bytes_by_port[i % 16] += sizes[i];
        pthread_spin_unlock(&lock);
    }
#else
    pthread_spin_lock(&lock);
    for (int i = 0; i < n; i++)
        bytes_by_port[i % 16] += sizes[i];
    pthread_spin_unlock(&lock);
#endif
}

CPERF_BENCH(Case)
{
    static uint16_t sizes[512];
    pthread_spin_init(&lock, PTHREAD_PROCESS_PRIVATE);
    CPERF_LOOP(b) {
        cperf_keep(&sizes[0]);
        count_packets(sizes, cperf_opaque(512));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
