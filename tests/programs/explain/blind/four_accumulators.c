// timed gcc -O2 -fno-tree-vectorize | gcc -O2 -fno-tree-vectorize -DNEW | dependency-chain old
// total_weight;
/* Both add four values a trip; old adds them all into one sum, and waits for each addition. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) double total_weight(const double *v, size_t n)
{
    double a = 0, c = 0, d = 0, e = 0;
    for (size_t i = 0; i < n; i += 4) {
#ifdef NEW
        a += v[i];
        c += v[i + 1];
        d += v[i + 2];
        e += v[i + 3];
#else
        a += v[i];
        a += v[i + 1];
        a += v[i + 2];
        a += v[i + 3];
#endif
    }
    return a + c + d + e;
}

CPERF_BENCH(Case)
{
    static double v[2048];
    for (int i = 0; i < 2048; i++)
        v[i] = i;
    CPERF_LOOP(b) {
        cperf_keep(total_weight(v, cperf_opaque((size_t)2048)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
