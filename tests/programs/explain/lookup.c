// gcc -O2 | gcc -O2 -DCHECKED | checks new lookup;
// clang -O2 | clang -O2 -DCHECKED | checks new lookup;
// clang -O2 -DSTOP_AT_ZERO | clang -O2 -DSTOP_AT_ZERO -DCHECKED | checks new lookup;
#include "case.h"

NOINLINE int64_t lookup(const uint32_t *table, size_t size, const uint32_t *keys, size_t n)
{
    int64_t total = 0;
    for (size_t i = 0; i < n; i++) {
        size_t at = keys[i] >> 21;
#ifdef CHECKED
        if (at >= size)
            return -1;
#endif
#ifdef STOP_AT_ZERO
        if (keys[i] == 0)
            return -2;
#endif
        total += table[at];
    }
    return total + (int64_t)size;
}

CASE(, cperf_keep(lookup(out, n, v, n)))
