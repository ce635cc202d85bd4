// * gcc -O2 | gcc -O2 -fno-jump-tables | changed new interpret;
#include "case.h"

NOINLINE uint32_t interpret(const uint32_t *codes, size_t n)
{
    uint32_t x = 1;
    for (size_t i = 0; i < n; i++)
        switch (codes[i]) {
        case 0:
            x += 3;
            break;
        case 1:
            x ^= x >> 3;
            break;
        case 2:
            x *= 77;
            break;
        case 3:
            x = ~x;
            break;
        case 4:
            x <<= 2;
            break;
        case 5:
            x -= codes[i ^ 1] + codes[i ^ 2];
            break;
        case 6:
            x |= 64;
            break;
        case 7:
            x >>= 1;
            break;
        }
    return x;
}

CASE(for (size_t i = 0; i < SIZE; i++) out[i] = 5, cperf_keep(interpret(out, n)))
