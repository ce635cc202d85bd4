// timed gcc -O2 | clang -O2 | eliminated new odd_total;
/* Clang replaces the loop by a formula. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) uint64_t odd_total(uint64_t n)
{
    uint64_t total = 0;
    for (uint64_t i = 0; i < n; i++)
        total += 2 * i + 5;
    return total;
}

CPERF_BENCH(Case)
{

    CPERF_LOOP(b) {
        cperf_keep(odd_total(cperf_opaque((uint64_t)5000)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
