// timed gcc -O2 | gcc -O2 -DNEW | store-forwarding new stamp_headers;
/* New patches one byte of a header and loads all eight at once; old changes it in a register. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) uint64_t stamp_headers(uint64_t *header, size_t n)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < n; i++) {
#ifdef NEW
        *(volatile uint8_t *)header = (uint8_t)sum;
        sum += *(volatile uint64_t *)header;
#else
        uint64_t word = (*(volatile uint64_t *)header & ~(uint64_t)255) | (uint8_t)sum;
        *(volatile uint64_t *)header = word;
        sum += word;
#endif
    }
    return sum;
}

CPERF_BENCH(Case)
{
    static uint64_t header = 0x1122334455667788;
    CPERF_LOOP(b) {
        cperf_keep(stamp_headers(&header, cperf_opaque((size_t)2000)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
