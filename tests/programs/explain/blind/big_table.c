// timed gcc -O2 -DBITS=12 | gcc -O2 -DBITS=24 | cache-misses new probe_table;
/* New's table is 64 MiB, old's 16 KiB; the probes are as many. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) uint32_t probe_table(const uint32_t *table, uint32_t mask, uint32_t at,
                                               int n)
{
    for (int i = 0; i < n; i++)
        at = at * 1664525 + 1013904223 + table[at >> 8 & mask];
    return at;
}

CPERF_BENCH(Case)
{
    static uint32_t table[1 << BITS];
    uint32_t at = 1;
    memset(table, 2, sizeof table);
    CPERF_LOOP(b) {
        at = probe_table(table, cperf_opaque((1U << BITS) - 1), at, cperf_opaque(2000));
        cperf_keep(at);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
