/* Allocations that are rarer than ops. $SLOW stands for a slower machine. */
#include <cperf.h>
#include <stdlib.h>
/* A reused scratch buffer that is allocated on first use, and an arena that takes a block every
 * 1000 ops. */
static inline void work(long n)
{
    unsigned long x = 1;
    for (long i = 0; i < n; i++) {
        x = x * 6364136223846793005ul + 1;
        cperf_keep(x);
    }
}
CPERF_BENCH(Append)
{
    char *v = 0;
    size_t n = 0, cap = 0;
    CPERF_LOOP(b) {
        if (n == cap)
            v = realloc(v, cap = cap ? 2 * cap : 16);
        v[n++] = 1;
        work(cperf_opaque(getenv("SLOW") ? 200 : 100));
    }
    free(v);
}
CPERF_BENCH(Arena)
{
    char *v = 0;
    size_t n = 0;
    CPERF_LOOP(b) {
        if (n++ % 1000 == 0) {
            free(v);
            v = malloc(4096);
            cperf_keep(v);
        }
        work(100);
    }
    free(v);
}
int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
