// timed gcc -O2 -DSCALE=1e-3f | gcc -O2 -DSCALE=1e-41f | denormals new normalize_weights;
/* New's particle weights have underflowed to subnormal floats, which makes each divss slower; the
 * code is the same. */
#include <cperf.h>
#include <stddef.h>

#define N 4096

__attribute__((noinline)) void normalize_weights(float *out, const float *weight, size_t n,
                                                 float total)
{
    for (size_t i = 0; i < n; i++)
        out[i] = weight[i] / total;
}

CPERF_BENCH(Case)
{
    static float weight[N], out[N];
    float total = 0;
    for (int i = 0; i < N; i++)
        total += weight[i] = SCALE * (float)(1 + i % 17);
    CPERF_LOOP(b) {
        for (int r = 0; r < 4; r++) {
            normalize_weights(out, weight, cperf_opaque((size_t)N), total);
            cperf_keep(&out);
        }
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
