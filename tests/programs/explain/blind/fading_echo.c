// timed gcc -O2 | gcc -O2 -DNEW | denormals new echo;
/* New's signal has faded to subnormal numbers. */
#include <cperf.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void echo(double *restrict out, const double *restrict in, size_t n,
                                    double gain)
{
    for (size_t i = 0; i < n; i++)
        out[i] = sqrt(in[i] * gain) + in[i] / gain;
}

CPERF_BENCH(Case)
{
    static double in[1024], out[1024];
#ifdef NEW
    double level = 3e-312;
#else
    double level = 0.3;
#endif
    for (int i = 0; i < 1024; i++)
        in[i] = level * (1 + i % 7);
    CPERF_LOOP(b) {
        echo(out, in, cperf_opaque((size_t)1024), cperf_opaque(0.7));
        cperf_keep(out);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
