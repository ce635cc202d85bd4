// timed gcc -O2 | gcc -O2 -DNEW | dependency-chain new hash_text;
/* Old hashes four characters a step with the powers worked out; new takes one after the other. */
#include <cperf.h>
#include <stddef.h>
#include <stdint.h>

#define P 16777619u

__attribute__((noinline)) uint32_t hash_text(const uint8_t *p, size_t n)
{
    uint32_t h = 0;
    for (size_t i = 0; i + 4 <= n; i += 4) {
#ifdef NEW
        h = (((h * P + p[i]) * P + p[i + 1]) * P + p[i + 2]) * P + p[i + 3];
#else
        uint32_t part = p[i] * (P * P * P) + p[i + 1] * (P * P) + p[i + 2] * P + p[i + 3];
        h = h * (P * P * P * P) + cperf_opaque(part);
#endif
    }
    return h;
}

CPERF_BENCH(Case)
{
    static uint8_t text[4096];
    for (int i = 0; i < 4096; i++)
        text[i] = (uint8_t)(i * 11);
    CPERF_LOOP(b) {
        cperf_keep(&text[0]);
        cperf_keep(hash_text(text, cperf_opaque(sizeof text)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
