// timed clang -O2 -fno-vectorize -fno-unroll-loops | clang -O2 -fno-vectorize -DNEW | unrolled new
// remap factor=4;
/* New repeats the body four times a trip. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void remap(uint8_t *text, size_t n, const uint8_t *table)
{
#ifdef NEW
#pragma clang loop unroll_count(4)
#endif
    for (size_t i = 0; i < n; i++)
        text[i] = table[text[i]];
}

CPERF_BENCH(Case)
{
    static uint8_t text[8192], table[256];
    for (int i = 0; i < 256; i++)
        table[i] = (uint8_t)(i * 5 + 1);
    CPERF_LOOP(b) {
        remap(text, cperf_opaque((size_t)8192), table);
        cperf_keep(text);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
