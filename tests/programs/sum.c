/* The reader's own benchmark, wherever the manual speaks of one. Valid as C and as C++. */
#include <cperf.h>

#include <stdlib.h>

static __attribute__((noinline)) unsigned sum(const unsigned *values, size_t n)
{
    unsigned total = 0;
    for (size_t i = 0; i < n; i++)
        total += values[i];
    return total;
}

CPERF_BENCH(Sum, "n=1000")
{
    size_t n = (size_t)cperf_param_int(b, "n");
    unsigned *values = (unsigned *)calloc(n, sizeof *values);
    CPERF_LOOP(b) {
        cperf_keep(sum(values, cperf_opaque(n)));
    }
    free(values);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
