// gcc -Os | gcc -O2 | library-call old count_key;
#include "case.h"

NOINLINE size_t count_key(const uint32_t *v, size_t n, const uint32_t *key)
{
    size_t found = 0;
    for (size_t i = 0; i < n; i++)
        found += memcmp(&v[i], key, sizeof *key) == 0;
    return found;
}

CASE(, cperf_keep(count_key(v, n, out)))
