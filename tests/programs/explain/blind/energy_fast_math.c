// timed clang -O2 -ffast-math | clang -O2 | vectorized old energy;
/* Old may reorder the float sum, and so uses vectors. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) float energy(const float *v, size_t n)
{
    float e = 0;
    for (size_t i = 0; i < n; i++)
        e += v[i] * v[i];
    return e;
}

CPERF_BENCH(Case)
{
    static float v[4096];
    for (int i = 0; i < 4096; i++)
        v[i] = (float)(i % 13);
    CPERF_LOOP(b) {
        cperf_keep(energy(v, cperf_opaque((size_t)4096)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
