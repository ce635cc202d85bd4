/* Six loops that each gain one instruction with -DMORE. */
#include "case.h"

#ifdef MORE
#define ROUND(x) (((x) ^ (x) >> 7) * 31 + 5)
#else
#define ROUND(x) (((x) ^ (x) >> 7) * 31)
#endif

#define STAGE(name, seed)                                                                          \
    NOINLINE uint32_t name(const uint32_t *v, size_t n)                                            \
    {                                                                                              \
        uint32_t x = seed;                                                                         \
        for (size_t i = 0; i < n; i++)                                                             \
            x = ROUND(x + v[i]);                                                                   \
        return x;                                                                                  \
    }

STAGE(a, 1)
STAGE(c, 2)
STAGE(d, 3)
STAGE(e, 4)
STAGE(f, 5)
STAGE(g, 6)

CASE(, cperf_keep(a(v, n) + c(v, n) + d(v, n) + e(v, n) + f(v, n) + g(v, n)))
