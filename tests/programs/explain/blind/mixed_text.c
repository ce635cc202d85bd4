// timed gcc -O2 | gcc -O2 -DNEW | branch-misses new count_runes;
/* New reads text that mixes scripts at random; old has the same characters in runs. */
#include <cperf.h>
#include <stddef.h>
#include <stdint.h>

enum { RUNES = 60000 };

__attribute__((noinline)) uint32_t count_runes(const uint8_t *p, const uint8_t *end)
{
    uint32_t sum = 0;
    while (p < end) {
        if (*p < 0x80) {
            sum += *p++;
        } else {
            sum ^= (p[0] & 0x1fu) << 6 | (p[1] & 0x3f);
            p += 2;
        }
    }
    return sum;
}

CPERF_BENCH(Case)
{
    static uint8_t text[2 * RUNES];
    uint8_t *end = text;
    uint64_t x = 88172645463325252;
    for (int i = 0; i < RUNES; i++) {
        x ^= x << 13, x ^= x >> 7, x ^= x << 17;
#ifdef NEW
        int ascii = x >> 20 & 1;
#else
        int ascii = i / 1000 % 2;
#endif
        *end++ = ascii ? 'e' : 0xd0;
        if (!ascii)
            *end++ = 0xb5;
    }
    CPERF_LOOP(b) {
        cperf_keep(&text[0]);
        cperf_keep(count_runes(text, end));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
