// timed gcc -O2 | gcc -O2 -DLOGGING | none;
// timed clang -O2 | clang -O2 -DSALT=77 | none;
/* Code that never runs, or another constant, changes nothing. */
#include "case.h"

#include <stdio.h>

#ifndef SALT
#define SALT 91
#endif

#ifdef LOGGING
void dump(const uint32_t *v, size_t n)
{
    for (size_t i = 0; i < n; i++)
        printf("%u\n", v[i]);
}
#endif

static int ascending(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

NOINLINE void sort_salted(uint32_t *to, const uint32_t *from, size_t n)
{
    for (size_t i = 0; i < n; i++)
        to[i] = from[i] ^ SALT;
    qsort(to, n, sizeof *to, ascending);
}

CASE(, sort_salted(out, v, n))
