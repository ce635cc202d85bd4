// timed gcc -O2 | gcc -O2 -DNEW | branch-misses new route_packets;
/* The same code; new's packets come in random order, old's in runs. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint32_t draw(void)
{
    static uint64_t s = 88172645463325252ULL;
    s ^= s << 13;
    s ^= s >> 7;
    s ^= s << 17;
    return (uint32_t)(s >> 32);
}

__attribute__((noinline)) long route_packets(const uint8_t *kinds, size_t n, long *seen)
{
    long bytes = 0;
    for (size_t i = 0; i < n; i++) {
        if (kinds[i]) {
            seen[i & 7]++;
            cperf_keep(seen);
        } else {
            bytes += (long)i;
            cperf_keep(bytes);
        }
    }
    return bytes;
}

CPERF_BENCH(Case)
{
    static uint8_t kinds[200000];
    static long seen[8];
    for (size_t i = 0; i < sizeof kinds; i++) {
        uint32_t coin = draw() & 1;
#ifndef NEW
        coin = i / 1000 % 2;
#endif
        kinds[i] = (uint8_t)coin;
    }
    CPERF_LOOP(b) {
        cperf_keep(route_packets(kinds, cperf_opaque(sizeof kinds), seen));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
