// * gcc -Os | gcc -O2 | division old last_digits;
// clang -O2 | clang -Oz | division new last_digits;
#include "case.h"

NOINLINE uint32_t last_digits(const uint32_t *v, size_t n)
{
    uint32_t total = 0;
    for (size_t i = 0; i < n; i++)
        total += v[i] % 1000;
    return total;
}

CASE(, cperf_keep(last_digits(v, n)))
