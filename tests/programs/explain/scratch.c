// gcc -O2 | gcc -O2 -DON_HEAP | allocations new checksum;
// clang -O2 -DON_HEAP | clang -O2 | allocations old checksum;
#include "case.h"

NOINLINE uint32_t checksum(const uint32_t *record)
{
#ifdef ON_HEAP
    uint32_t *copy = malloc(32);
#else
    uint32_t copy[8];
#endif
    memcpy(copy, record, 32);
    cperf_keep(&copy[0]);
    uint32_t sum = copy[0] ^ copy[7];
#ifdef ON_HEAP
    free(copy);
#endif
    return sum;
}

CASE(, for (size_t i = 0; i < n / 32; i++) cperf_keep(checksum(v + i * 8)))
