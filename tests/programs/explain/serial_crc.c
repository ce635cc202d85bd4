// timed gcc -O2 -msse4.2 | gcc -O2 -msse4.2 -DSERIAL | dependency-chain new checksum_pages;
/* New checksums three pages one after another, one 3-cycle crc32 chain at a time; old interleaves
 * the three chains. */
#include <cperf.h>
#include <nmmintrin.h>
#include <stdint.h>

#define WORDS 1024

__attribute__((noinline)) void checksum_pages(const uint64_t *p, uint32_t out[3])
{
#ifdef SERIAL
    for (int page = 0; page < 3; page++, p += WORDS) {
        uint64_t c = ~0u;
        for (int i = 0; i < WORDS; i += 4) {
            c = _mm_crc32_u64(c, p[i]);
            c = _mm_crc32_u64(c, p[i + 1]);
            c = _mm_crc32_u64(c, p[i + 2]);
            c = _mm_crc32_u64(c, p[i + 3]);
        }
        out[page] = ~(uint32_t)c;
    }
#else
    uint64_t c0 = ~0u, c1 = ~0u, c2 = ~0u;
    for (int i = 0; i < WORDS; i++) {
        c0 = _mm_crc32_u64(c0, p[i]);
        c1 = _mm_crc32_u64(c1, p[WORDS + i]);
        c2 = _mm_crc32_u64(c2, p[2 * WORDS + i]);
    }
    out[0] = ~(uint32_t)c0;
    out[1] = ~(uint32_t)c1;
    out[2] = ~(uint32_t)c2;
#endif
}

CPERF_BENCH(Case)
{
    static uint64_t pages[3 * WORDS];
    uint32_t sums[3];
    for (uint64_t i = 0; i < 3 * WORDS; i++)
        pages[i] = i * 0x9e3779b97f4a7c15u;
    CPERF_LOOP(b) {
        for (int r = 0; r < 8; r++) {
            checksum_pages(cperf_opaque(&pages[0]), sums);
            cperf_keep(&sums);
        }
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
