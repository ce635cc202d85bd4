// * gcc -O2 | gcc -O2 -ffixed-r8 -ffixed-r9 -ffixed-r10 -ffixed-r11 -ffixed-r12 -ffixed-r13
// -ffixed-r14 -ffixed-r15 | spills new lanes;
#include "case.h"

NOINLINE uint64_t lanes(const uint32_t *v, size_t n)
{
    uint64_t a = 1, c = 2, d = 3, e = 4, f = 5, g = 6, h = 7, j = 8;
    for (size_t i = 0; i < n; i++) {
        a += v[i], c ^= a, d += c, e ^= d;
        f += e, g ^= f, h += g, j ^= h;
    }
    return a + c + d + e + f + g + h + j;
}

CASE(, cperf_keep(lanes(v, n)))
