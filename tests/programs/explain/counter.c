// gcc -O2 | gcc -O2 -DSHARED=_Atomic | atomics new count;
#include "case.h"

#ifndef SHARED
#define SHARED volatile
#endif

NOINLINE void count(SHARED uint64_t *total, size_t n)
{
    for (size_t i = 0; i < n; i++)
        *total += 3;
}

static SHARED uint64_t total;

CASE(, count(&total, n))
