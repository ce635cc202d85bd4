// gcc -O2 | gcc -O3 | vectorized new xor_rows factor=4;
// clang -O1 | clang -O2 | vectorized new xor_rows factor=4;
#include "case.h"

NOINLINE void xor_rows(uint32_t *to, const uint32_t *from, size_t rows, size_t width)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < width; i++)
            to[row * width + i] ^= from[i];
}

CASE(, xor_rows(out, v, 100, n / 110))
