// gcc -O2 -fno-tree-vectorize | gcc -O2 | vectorized new extend factor=2;
#include "case.h"

NOINLINE void extend(uint32_t *words)
{
    for (size_t i = 16; i < SIZE; i++)
        words[i] = (words[i - 2] >> 3) + (words[i - 7] << 5) + words[i - 16];
}

CASE(, extend(v))
