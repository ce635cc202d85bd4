// clang -O1 | clang -O2 | unrolled new fnv factor=4;
// gcc -O2 -funroll-loops --param max-unroll-times=2 | gcc -O2 | unrolled old fnv factor=2;
// gcc -O2 | gcc -O2 -fsanitize=undefined -fsanitize-undefined-trap-on-error | checks new fnv;
// timed gcc -O2 | gcc -O2 -DROTATE | dependency-chain new fnv;
#include "case.h"

NOINLINE uint64_t fnv(const uint8_t *p, size_t n)
{
    uint64_t h = 0xcbf29ce484222325;
    for (size_t i = 0; i < n; i++) {
        h = (h ^ p[i]) * 0x100000001b3;
#ifdef ROTATE
        h = (h << 5 | h >> 59) + (h >> 17);
#endif
    }
    return h;
}

CASE(, cperf_keep(fnv((uint8_t *)v, n)))
