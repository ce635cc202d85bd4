// timed gcc -O2 | gcc -O2 -DNEW | branchless new keep_small;
/* New keeps small values without a branch; old branches on random data. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint32_t draw(void)
{
    static uint64_t s = 88172645463325252ULL;
    s ^= s << 13;
    s ^= s >> 7;
    s ^= s << 17;
    return (uint32_t)(s >> 32);
}

__attribute__((noinline)) size_t keep_small(uint32_t *out, const uint32_t *in, size_t n,
                                            uint32_t limit)
{
    size_t kept = 0;
    for (size_t i = 0; i < n; i++) {
#ifdef NEW
        out[kept] = in[i];
        kept += in[i] < limit;
#else
        if (in[i] < limit)
            out[kept++] = in[i];
#endif
    }
    return kept;
}

CPERF_BENCH(Case)
{
    static uint32_t in[100000], out[100001];
    for (int i = 0; i < 100000; i++)
        in[i] = draw();
    CPERF_LOOP(b) {
        cperf_keep(keep_small(out, in, cperf_opaque((size_t)100000), cperf_opaque(1U << 31)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
