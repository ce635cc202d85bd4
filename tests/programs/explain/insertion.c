// gcc -O2 | gcc -O2 -DCOUNT=128 | more-work new sort;
// clang -O2 -DCOUNT=128 | clang -O2 | more-work old sort;
#include "case.h"

#ifndef COUNT
#define COUNT 64
#endif

NOINLINE void sort(uint32_t *to, const uint32_t *from, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        size_t j = i;
        for (; j > 0 && to[j - 1] > from[i]; j--)
            to[j] = to[j - 1];
        to[j] = from[i];
    }
}

CASE(, sort(out, v, cperf_opaque((size_t)COUNT)))
