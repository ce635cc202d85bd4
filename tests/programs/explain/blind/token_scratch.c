// timed gcc -O2 | gcc -O2 -DNEW | allocations new fold_token;
/* New takes each token's scratch space from the heap. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) int fold_token(const char *token)
{
#ifdef NEW
    char *scratch = malloc(32);
#else
    char scratch[32];
#endif
    memcpy(scratch, token, 16);
    cperf_keep(&scratch[0]);
    int first = scratch[0] | 32;
#ifdef NEW
    free(scratch);
#endif
    return first;
}

CPERF_BENCH(Case)
{
    static char text[600];
    CPERF_LOOP(b) {
        for (int i = 0; i < 500; i++)
            cperf_keep(fold_token(text + i));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
