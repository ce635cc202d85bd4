// timed gcc -O2 | gcc -O2 -fno-inline | inlined old clamp_sample;
/* New calls clamp_sample for each element; old has it in line. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static inline int clamp_sample(int v, int top)
{
    return v > top ? top : v;
}

__attribute__((noinline)) long mix_down(const int *v, size_t n, int top)
{
    long sum = 0;
    for (size_t i = 0; i < n; i++)
        sum += clamp_sample(v[i], top);
    return sum;
}

CPERF_BENCH(Case)
{
    static int v[4096];
    for (int i = 0; i < 4096; i++)
        v[i] = i;
    CPERF_LOOP(b) {
        cperf_keep(mix_down(v, cperf_opaque((size_t)4096), cperf_opaque(3000)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
