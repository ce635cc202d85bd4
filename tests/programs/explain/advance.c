// clang -O1 | clang -O2 | unrolled new advance factor=8;
// gcc -O2 | gcc -O2 -funroll-loops | unrolled new advance factor=8;
#include "case.h"

NOINLINE uint32_t advance(uint32_t x, size_t n)
{
    for (size_t i = 0; i < n; i++)
        x = x * 1664525 + 1013904223;
    return x;
}

CASE(, cperf_keep(advance(cperf_opaque(3U), n)))
