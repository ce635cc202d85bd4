// timed gcc -O2 -DNDEBUG | gcc -O2 | checks new sum_points;
/* New runs three assertions for each point. */
#include <assert.h>
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct point {
    uint16_t x, y;
};

__attribute__((noinline)) long sum_points(const int *grid, int w, int h, const struct point *p,
                                          size_t n)
{
    long sum = 0;
    (void)h;
    for (size_t i = 0; i < n; i++) {
        assert(p[i].x < w);
        assert(p[i].y < h);
        int cell = grid[p[i].y * w + p[i].x];
        assert(cell != -1);
        sum += cell;
    }
    return sum;
}

CPERF_BENCH(Case)
{
    static int grid[32 * 32];
    static struct point p[3000];
    for (int i = 0; i < 3000; i++)
        p[i] = (struct point){(uint16_t)(i % 32), (uint16_t)(i % 31)};
    CPERF_LOOP(b) {
        cperf_keep(grid);
        cperf_keep(
            sum_points(grid, cperf_opaque(32), cperf_opaque(32), p, cperf_opaque((size_t)3000)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
