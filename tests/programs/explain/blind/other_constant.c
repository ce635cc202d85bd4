// timed gcc -O2 -DPRIME=16777619U | gcc -O2 -DPRIME=2654435761U | none;
/* Only a multiplier differs. */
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

__attribute__((noinline)) uint32_t hash_bytes(const uint8_t *data, size_t n)
{
    uint32_t h = 7;
    for (size_t i = 0; i < n; i++)
        h = (h ^ data[i]) * PRIME;
    return h;
}

CPERF_BENCH(Case)
{
    static uint8_t data[4096];
    for (int i = 0; i < 4096; i++)
        data[i] = (uint8_t)draw();
    CPERF_LOOP(b) {
        cperf_keep(hash_bytes(data, cperf_opaque(sizeof data)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
