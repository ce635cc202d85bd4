// timed gcc -O2 -DROUNDS=4 | gcc -O2 -DROUNDS=12 | more-work new smooth;
/* New smooths the row three times as often. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void smooth(int *restrict out, const int *restrict in, size_t n)
{
    for (size_t i = 1; i + 1 < n; i++)
        out[i] = (in[i - 1] + 2 * in[i] + in[i + 1]) >> 2;
}

CPERF_BENCH(Case)
{
    static int in[1000], out[1000];
    CPERF_LOOP(b) {
        for (int r = 0; r < cperf_opaque(ROUNDS); r++) {
            smooth(out, in, cperf_opaque((size_t)1000));
            cperf_keep(out);
        }
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
