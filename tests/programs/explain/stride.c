// timed gcc -O2 -DPITCH=1040 | gcc -O2 -DPITCH=1024 | cache-misses new column_sums;
/* The same columns fit the caches, unless their rows lie 4,096 bytes apart. */
#include "case.h"

enum { ROWS = 256, COLUMNS = 32 };
static uint32_t grid[ROWS * PITCH];

NOINLINE void column_sums(uint32_t *sums, const uint32_t *cells, size_t pitch)
{
    for (size_t column = 0; column < COLUMNS; column++) {
        uint32_t total = 0;
        for (size_t row = 0; row < ROWS; row++)
            total += cells[row * pitch + column];
        sums[column] = total;
    }
}

CASE(memset(grid, 1, sizeof grid), column_sums(out, grid, cperf_opaque((size_t)PITCH)))
