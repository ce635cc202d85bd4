// gcc -O1 | gcc -O1 -DDEPTH=15 | more-work new fibonacci;
#include "case.h"

#ifndef DEPTH
#define DEPTH 12
#endif

NOINLINE long fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

CASE(, cperf_keep(fibonacci(cperf_opaque(DEPTH))))
