// * gcc -O1 | clang -O2 | eliminated new triangle;
// clang -O0 | clang -O2 | unoptimized old triangle;
#include "case.h"

NOINLINE uint64_t triangle(uint64_t n)
{
    uint64_t total = 0;
    for (uint64_t i = 0; i < n; i++)
        total += i;
    return total;
}

CASE(, cperf_keep(triangle(n)))
