// timed gcc -O2 | gcc -O2 -DNEW | cache-misses new matrix_total;
/* New walks the matrix by columns, so each load meets another line. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) long matrix_total(const int *m, size_t n, size_t outer, size_t inner)
{
    long total = 0;
    for (size_t i = 0; i < n; i++)
        for (size_t j = 0; j < n; j++)
            total += m[i * outer + j * inner];
    return total;
}

CPERF_BENCH(Case)
{
    static int m[1024 * 1024];
    memset(m, 1, sizeof m);
#ifdef NEW
    size_t outer = 1, inner = 1024;
#else
    size_t outer = 1024, inner = 1;
#endif
    CPERF_LOOP(b) {
        cperf_keep(
            matrix_total(m, cperf_opaque((size_t)1024), cperf_opaque(outer), cperf_opaque(inner)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
