// gcc -O2 | gcc -O2 -DWIDE | division new product;
#include "case.h"

NOINLINE uint64_t product(const uint32_t *v, size_t n, uint64_t modulus)
{
    uint64_t result = 1;
    for (size_t i = 0; i < n; i++)
#ifdef WIDE
        result = (uint64_t)((__uint128_t)result * (v[i] | 1) % modulus);
#else
        result = result * (v[i] | 1) & modulus;
#endif
    return result;
}

CASE(, cperf_keep(product(v, n, cperf_opaque(UINT64_MAX >> 3))))
