// timed gcc -O2 | gcc -O2 -DNEW | library-call new variance;
/* New calls pow where old multiplies. */
#include <cperf.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) double variance(const double *v, size_t n, double power)
{
    double sum = 0;
    (void)power;
    for (size_t i = 0; i < n; i++)
#ifdef NEW
        sum += pow(v[i], power);
#else
        sum += v[i] * v[i];
#endif
    return sum;
}

CPERF_BENCH(Case)
{
    static double v[1000];
    for (int i = 0; i < 1000; i++)
        v[i] = 1.5 + i;
    CPERF_LOOP(b) {
        cperf_keep(variance(v, cperf_opaque((size_t)1000), cperf_opaque(2.0)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
