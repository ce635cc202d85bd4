// timed gcc -O2 -falign-functions=64 -DNAME=checksum_v1 | gcc -O2 -falign-functions=64
// -DNAME=checksum_v2 | none;
/* Only the function's name differs. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) uint32_t NAME(const uint8_t *data, size_t n)
{
    uint32_t a = 1, c = 0;
    for (size_t i = 0; i < n; i++) {
        a = a * 33 + data[i];
        c += a;
    }
    return a ^ c;
}

CPERF_BENCH(Case)
{
    static uint8_t data[4096];
    CPERF_LOOP(b) {
        cperf_keep(data);
        cperf_keep(NAME(data, cperf_opaque(sizeof data)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
