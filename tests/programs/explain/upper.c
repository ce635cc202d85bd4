// gcc -O2 | gcc -O3 | vectorized new to_upper factor=16;
// clang -O1 | clang -O3 -mavx2 | vectorized new to_upper factor=32;
#include "case.h"

NOINLINE void to_upper(char *restrict to, const char *restrict from, size_t n)
{
    for (size_t i = 0; i < n; i++)
        to[i] = (char)(from[i] >= 'a' && from[i] <= 'z' ? from[i] - 32 : from[i]);
}

CASE(, to_upper((char *)out, (char *)v, n))
