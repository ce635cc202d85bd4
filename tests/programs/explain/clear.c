// * gcc -O2 -fno-tree-loop-distribute-patterns | gcc -O2 | library-call new clear;
// clang -O2 | clang -O2 -fno-builtin | library-call old clear;
#include "case.h"

NOINLINE void clear(uint32_t *v, size_t n)
{
    for (size_t i = 0; i < n; i++)
        v[i] = 0;
}

CASE(, clear(out, n))
