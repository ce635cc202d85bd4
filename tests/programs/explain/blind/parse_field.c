// timed gcc -O2 | gcc -O2 -DNEW | library-call new sum_fields;
/* New parses each number with sscanf; old has a loop over the digits. */
#include <cperf.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) long sum_fields(char (*fields)[8], size_t n)
{
    long sum = 0;
    for (size_t i = 0; i < n; i++) {
        int value = 0;
#ifdef NEW
        if (sscanf(fields[i], "%d", &value) != 1)
            break;
#else
        for (const char *at = fields[i]; *at; at++)
            value = value * 10 + *at - '0';
#endif
        sum += value;
    }
    return sum;
}

CPERF_BENCH(Case)
{
    static char fields[200][8];
    for (int i = 0; i < 200; i++)
        snprintf(fields[i], 8, "%d", 1000 + i * 7);
    CPERF_LOOP(b) {
        cperf_keep(fields);
        cperf_keep(sum_fields(fields, cperf_opaque((size_t)200)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
