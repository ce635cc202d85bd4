// gcc -O2 | gcc -O3 | unrolled new crc32;
// clang -O1 | clang -O2 | unrolled new crc32;
// gcc -O2 | gcc -O2 -DTABLE | eliminated new crc32;
#include "case.h"

uint32_t table[256];

NOINLINE uint32_t crc32(const uint8_t *p, size_t n)
{
    uint32_t crc = ~0U;
    for (size_t i = 0; i < n; i++) {
        crc ^= p[i];
#ifdef TABLE
        crc = crc >> 8 ^ table[crc & 0xff];
#else
        for (int bit = 0; bit < 8; bit++)
            crc = crc >> 1 ^ (0xedb88320 & -(crc & 1));
#endif
    }
    return ~crc;
}

CASE(, cperf_keep(crc32((uint8_t *)v, n / 4)))
