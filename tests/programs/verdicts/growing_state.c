/* With PASSES=2, each op on a growing array does twice the work. */
#include <cperf.h>
#include <stdlib.h>
#ifndef PASSES
#define PASSES 1
#endif
/* Add a key to a small set kept as an array: op i costs O(i). */
CPERF_BENCH(SetAdd)
{
    unsigned *set = malloc(4 << 20), n = 0;
    CPERF_LOOP(b) {
        for (int p = 0; p < PASSES; p++) {
            unsigned i = 0, key = cperf_opaque(n);
            while (i < n && set[i] != key)
                i++;
            cperf_keep(i);
        }
        set[n] = n;
        n++;
    }
    free(set);
}
int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
