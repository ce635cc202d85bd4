// gcc -O2 | gcc -O2 -DHOME=volatile | spills new churn;
// clang -O2 -fno-unroll-loops -DHOME=volatile | clang -O2 -fno-unroll-loops | spills old churn;
#include "case.h"

#ifndef HOME
#define HOME
#endif

NOINLINE uint64_t churn(const uint32_t *v, size_t n)
{
    HOME uint64_t a = 1, c = 2;
    for (size_t i = 0; i < n; i++) {
        a = a * 31 + v[i];
        c ^= a >> 7;
    }
    return a + c;
}

CASE(, cperf_keep(churn(v, n)))
