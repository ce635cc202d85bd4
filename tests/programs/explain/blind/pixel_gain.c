// timed gcc -O2 | gcc -O3 | vectorized new apply_gain;
/* New scales 16-bit pixels eight at a time. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void apply_gain(uint16_t *restrict out, const uint16_t *restrict in,
                                          size_t n, uint16_t gain)
{
    for (size_t i = 0; i < n; i++)
        out[i] = (uint16_t)(in[i] * gain + 7);
}

CPERF_BENCH(Case)
{
    static uint16_t in[4000], out[4000];
    CPERF_LOOP(b) {
        apply_gain(out, in, cperf_opaque((size_t)4000), cperf_opaque((uint16_t)3));
        cperf_keep(out);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
