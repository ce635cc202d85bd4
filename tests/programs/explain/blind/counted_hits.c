// timed gcc -O2 | gcc -O2 -DNEW | atomics new count_hits;
/* New counts hits with a locked addition. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void count_hits(uint32_t *hits, const uint8_t *keys, size_t n)
{
    for (size_t i = 0; i < n; i++)
#ifdef NEW
        __atomic_fetch_add(&hits[keys[i]], 1, __ATOMIC_RELAXED);
#else
        hits[keys[i]]++;
#endif
}

CPERF_BENCH(Case)
{
    static uint32_t hits[256];
    static uint8_t keys[4096];
    for (int i = 0; i < 4096; i++)
        keys[i] = (uint8_t)(i * 7);
    CPERF_LOOP(b) {
        count_hits(hits, keys, cperf_opaque((size_t)4096));
        cperf_keep(hits);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
