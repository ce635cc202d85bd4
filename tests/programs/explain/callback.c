// * gcc -O2 -DHIDE=cperf_opaque | gcc -O2 | indirect-calls old fold;
#include "case.h"

#ifndef HIDE
#define HIDE(function) (function)
#endif

static uint32_t odd(uint32_t x)
{
    return 2 * x + 1;
}

static inline uint32_t fold(uint32_t (*function)(uint32_t), const uint32_t *v, size_t n)
{
    uint32_t total = 0;
    for (size_t i = 0; i < n; i++)
        total ^= function(v[i]);
    return total;
}

CASE(, cperf_keep(fold(HIDE(&odd), v, n)))
