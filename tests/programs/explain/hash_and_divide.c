/* A loop that multiplies to hash, and on some trips divides by BY. */
#include "case.h"

#ifndef BY
#define BY 255
#endif

NOINLINE uint32_t spread(const uint32_t *v, uint32_t *out, uint32_t n)
{
    uint32_t total = 0;
    for (uint32_t i = 0; i < n; i++) {
        total += v[i] * 0x2545f491;
        if (i & 1)
            out[i] = total / BY;
    }
    return total;
}

CASE(, cperf_keep(spread(v, out, (uint32_t)n)))
