// * gcc -O2 | gcc -O3 | unrolled new read_all;
// gcc -O3 | clang -O2 | unrolled old read_all;
#include "case.h"

NOINLINE uint64_t read_all(const uint8_t *p, const uint8_t *end)
{
    uint64_t total = 0;
    while (p < end) {
        uint64_t value = 0;
        for (unsigned shift = 0; shift < 64; shift += 7) {
            uint8_t byte = *p++;
            value |= (uint64_t)(byte & 0x7f) << shift;
            if (byte < 0x80)
                break;
        }
        total += value;
    }
    return total;
}

CASE(for (int i = 0; i < SIZE; i++) v[i] = 0x15959595,
     cperf_keep(read_all((uint8_t *)v, (uint8_t *)v + n)))
