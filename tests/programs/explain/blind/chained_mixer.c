// timed gcc -O2 | gcc -O2 -DNEW | dependency-chain new hash_ids;
/* New feeds each hash into the next, so the multiplications cannot overlap. */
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

__attribute__((noinline)) uint64_t hash_ids(const uint64_t *ids, size_t n)
{
    uint64_t all = 0;
    for (size_t i = 0; i < n; i++) {
#ifdef NEW
        uint64_t h = all ^ ids[i];
#else
        uint64_t h = ids[i];
#endif
        h *= 0x9e3779b97f4a7c15U;
        h ^= h >> 29;
        h *= 0xbf58476d1ce4e5b9U;
#ifdef NEW
        all = h;
#else
        all ^= h;
#endif
    }
    return all;
}

CPERF_BENCH(Case)
{
    static uint64_t ids[2048];
    for (int i = 0; i < 2048; i++)
        ids[i] = draw();
    CPERF_LOOP(b) {
        cperf_keep(hash_ids(ids, cperf_opaque((size_t)2048)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
