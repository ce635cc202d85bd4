// timed gcc -O2 | gcc -O2 -DNEW | division new ring_sum;
/* New's ring size is known only at run time, so its remainder is a division. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) uint64_t ring_sum(const uint32_t *ring, uint64_t size, uint64_t n)
{
#ifndef NEW
    size = 1024;
#endif
    uint64_t sum = 0;
    for (uint64_t i = 0; i < n; i++)
        sum += ring[i * 7 % size];
    return sum;
}

CPERF_BENCH(Case)
{
    static uint32_t ring[1024];
    CPERF_LOOP(b) {
        cperf_keep(ring_sum(ring, cperf_opaque((uint64_t)1024), cperf_opaque((uint64_t)4000)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
