// gcc -O2 | gcc -O2 -fno-inline | inlined old new_node;
#include "case.h"

static inline uint32_t *new_node(uint32_t value)
{
    uint32_t *node = malloc(64);
    *node = value * 3 ^ value >> 7;
    return node;
}

NOINLINE void add_names(const uint32_t *v, size_t n)
{
    for (size_t i = 0; i < n; i++)
        free(cperf_opaque(new_node(v[i])));
}

NOINLINE void add_values(const uint32_t *v, size_t n)
{
    for (size_t i = 0; i < n; i++)
        free(cperf_opaque(new_node(v[i] + 1)));
}

CASE(, add_names(v, n / 8); add_values(v, n / 10))
