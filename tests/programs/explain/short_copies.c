// timed gcc -O2 | gcc -Os | library-call new join_fields;
#include "case.h"

NOINLINE char *join_fields(char *to, const uint32_t *v, size_t n)
{
    for (size_t i = 0; i < n; i++) {
        size_t size = 3 + i % 8;
        memcpy(to, &v[i], cperf_opaque(size));
        to += size;
    }
    return to;
}

CASE(, cperf_keep(join_fields((char *)out, v, n / 8)))
