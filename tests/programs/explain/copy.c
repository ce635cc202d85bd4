// gcc -O1 | gcc -O2 | library-call new copy_rows;
// clang -O2 -fno-builtin | clang -O2 | library-call new copy_rows;
#include "case.h"

NOINLINE void copy_rows(uint8_t *restrict to, const uint8_t *restrict from, size_t rows,
                        size_t width)
{
    for (size_t row = 0; row < rows; row++)
        for (size_t i = 0; i < width; i++)
            to[row * (width + 8) + i] = from[row * width + i];
}

CASE(, copy_rows((uint8_t *)out, (uint8_t *)v, 16, n / 8))
