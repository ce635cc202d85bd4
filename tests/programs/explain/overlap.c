// clang -O2 -DGAP=1 | clang -O2 | vectorized new add_one factor=4;
#include "case.h"

#ifndef GAP
#define GAP (SIZE / 2)
#endif

/* Both sides have the same code, and a test for overlap picks the loop that runs. */
NOINLINE void add_one(uint32_t *to, const uint32_t *from, size_t n)
{
    for (size_t i = 0; i < n; i++)
        to[i] = from[i] + 1;
}

CASE(, add_one(v + cperf_opaque(GAP), v, n / 2))
