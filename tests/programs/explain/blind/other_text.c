// timed gcc -O2 -DLETTER=97 | gcc -O2 -DLETTER=120 | none;
/* Both copy and compare as many bytes; only the letter differs. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) int copy_and_check(char *to, const char *from, size_t n)
{
    memcpy(to, from, n);
    cperf_keep(to);
    return memcmp(to, from, n);
}

CPERF_BENCH(Case)
{
    static _Alignas(4096) char from[6000], to[6000];
    memset(from, LETTER, sizeof from);
    CPERF_LOOP(b) {
        cperf_keep(copy_and_check(to, from, cperf_opaque(sizeof from)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
