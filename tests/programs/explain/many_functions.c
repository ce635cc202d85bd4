// * gcc -O2 | gcc -O2 -fstack-protector-all | checks new *;
/* Sixty-four small functions, of which none is as much as 2% of the work. */
#include "case.h"

/* clang-format off */
#define EIGHT(F, n) F(n##1) F(n##2) F(n##3) F(n##4) F(n##5) F(n##6) F(n##7) F(n##8)
#define ALL(F) EIGHT(F, 1) EIGHT(F, 2) EIGHT(F, 3) EIGHT(F, 4) \
               EIGHT(F, 5) EIGHT(F, 6) EIGHT(F, 7) EIGHT(F, 8)
/* clang-format on */
#define DEFINE(n)                                                                                  \
    NOINLINE unsigned step##n(unsigned x)                                                          \
    {                                                                                              \
        return x * (2 * (n) + 1) + (x >> 3);                                                       \
    }
#define CALL(n) x = step##n(x);

ALL(DEFINE)

CASE(unsigned x = 1, ALL(CALL) cperf_keep(x))
