// * gcc -O2 -fno-inline | gcc -O2 | inlined new scramble;
// clang -O2 | clang -O2 -fno-inline | inlined old scramble;
// gcc -O1 -fno-inline | gcc -O3 -mavx2 | inlined new scramble;
#include "case.h"

static uint32_t scramble(uint32_t x)
{
    return (x ^ x >> 15) * 0x2c1b3c6d;
}

NOINLINE uint32_t digest(const uint32_t *v, size_t n)
{
    uint32_t h = 0;
    for (size_t i = 0; i < n; i++)
        h += scramble(v[i]);
    return h;
}

CASE(, cperf_keep(digest(v, n)))
