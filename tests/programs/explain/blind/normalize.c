// timed gcc -O2 -freciprocal-math -DONCE | gcc -O2 | division new normalize;
/* Old multiplies by a reciprocal; new divides each element. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) void normalize(double *restrict out, const double *restrict in, size_t n,
                                         double by)
{
#ifdef ONCE
    double inverse = 1 / by;
    for (size_t i = 0; i < n; i++)
        out[i] = in[i] * inverse;
#else
    for (size_t i = 0; i < n; i++)
        out[i] = in[i] / by;
#endif
}

CPERF_BENCH(Case)
{
    static double in[2000], out[2000];
    for (int i = 0; i < 2000; i++)
        in[i] = i + 0.37;
    CPERF_LOOP(b) {
        normalize(out, in, cperf_opaque((size_t)2000), cperf_opaque(3.3));
        cperf_keep(out);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
