// timed gcc -O3 | gcc -O3 -mavx2 | vectorized new blend_max;
/* New uses 256-bit vectors where old has 128-bit ones. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void blend_max(uint8_t *restrict a, const uint8_t *restrict c, size_t n)
{
    for (size_t i = 0; i < n; i++)
        a[i] = (uint8_t)((a[i] > c[i] ? a[i] : c[i]) ^ 1);
}

CPERF_BENCH(Case)
{
    static _Alignas(64) uint8_t a[8192], c[8192];
    CPERF_LOOP(b) {
        blend_max(a, c, cperf_opaque((size_t)8192));
        cperf_keep(a);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
