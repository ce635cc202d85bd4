// timed gcc -O2 | gcc -O2 -DBY_COLUMN | cache-misses new walk;
#include "case.h"

enum { SIDE = 1024 };

NOINLINE uint64_t walk(const uint32_t *grid, size_t side)
{
    uint64_t total = 0;
    for (size_t i = 0; i < side; i++)
        for (size_t j = 0; j < side; j++)
#ifdef BY_COLUMN
            total += grid[j * side + i];
#else
            total += grid[i * side + j];
#endif
    return total;
}

static uint32_t grid[SIDE * SIDE];

CASE(memset(grid, 1, sizeof grid), cperf_keep(walk(grid, cperf_opaque((size_t)SIDE))))
