// timed clang -O2 | clang -O2 -DNEW | indirect-calls new count_matches;
/* New calls its predicate through a pointer; old has it in line. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int is_even(int v)
{
    return !(v & 1);
}

__attribute__((noinline)) int count_matches(const int *v, int n, int (*test)(int))
{
    int count = 0;
#ifndef NEW
    test = is_even;
#endif
#pragma clang loop vectorize(disable) unroll(disable)
    for (int i = 0; i < n; i++)
        count += test(v[i]);
    return count;
}

CPERF_BENCH(Case)
{
    static int v[3000];
    for (int i = 0; i < 3000; i++)
        v[i] = i;
    CPERF_LOOP(b) {
        cperf_keep(count_matches(v, cperf_opaque(3000), cperf_opaque(&is_even)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
