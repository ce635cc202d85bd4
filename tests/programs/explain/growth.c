// * gcc -O2 | gcc -O2 -DFIRST=1 | allocations new collect;
// clang -O2 -DFIRST=16 | clang -O2 | allocations old collect;
#include "case.h"

#ifndef FIRST
#define FIRST 1024
#endif

NOINLINE uint32_t *collect(size_t n)
{
    size_t room = FIRST;
    uint32_t *v = malloc(room * sizeof *v);
    for (size_t i = 0; i < n; i++) {
        if (i == room)
            v = realloc(v, (room += 8) * sizeof *v);
        v[i] = (uint32_t)i;
    }
    return v;
}

CASE(, free(collect(n / 4)))
