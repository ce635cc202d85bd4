// timed gcc -O2 -DPITCH=1024 | gcc -O2 -DPITCH=1040 | cache-misses old column_sums;
/* Old's rows are 4,096 bytes apart, so a column's lines conflict in the cache. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) long column_sums(const int *m, size_t pitch)
{
    long total = 0;
    for (size_t x = 0; x < 64; x++)
        for (size_t y = 0; y < 256; y++) {
            total += m[y * pitch + x];
            cperf_keep(total);
        }
    return total;
}

CPERF_BENCH(Case)
{
    static int m[256 * PITCH];
    memset(m, 1, sizeof m);
    CPERF_LOOP(b) {
        cperf_keep(column_sums(m, cperf_opaque((size_t)PITCH)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
