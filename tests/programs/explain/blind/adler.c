// timed gcc -O2 | gcc -Os | division new checksum;
/* Optimizing for size turns a remainder by a constant into a division. */
#include <cperf.h>
#include <stddef.h>
#include <stdint.h>

__attribute__((noinline)) uint32_t checksum(const uint8_t *p, size_t n)
{
    uint32_t low = 1, high = 0;
    for (size_t i = 0; i < n; i++) {
        low = (low + p[i]) % 65521;
        high = (high + low) % 65521;
    }
    return high << 16 | low;
}

CPERF_BENCH(Case)
{
    static uint8_t block[2048];
    for (int i = 0; i < 2048; i++)
        block[i] = (uint8_t)(i * 37);
    CPERF_LOOP(b) {
        cperf_keep(&block[0]);
        cperf_keep(checksum(block, cperf_opaque(sizeof block)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
