// timed gcc -O2 | gcc -O2 -ffixed-r8 -ffixed-r9 -ffixed-r10 -ffixed-r11 -ffixed-r12 -ffixed-r13
// -ffixed-r14 -ffixed-r15 | spills new stir_state;
/* New has too few registers for the state, and keeps it on the stack. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static uint32_t draw(void)
{
    static uint64_t s = 88172645463325252ULL;
    s ^= s << 13;
    s ^= s >> 7;
    s ^= s << 17;
    return (uint32_t)(s >> 32);
}

__attribute__((noinline)) uint64_t stir_state(const uint64_t *in, size_t n)
{
    uint64_t a = 1, c = 2, d = 3, e = 4, f = 5, g = 6, h = 7, k = 8, m = 9, p = 10;
    for (size_t i = 0; i < n; i++) {
        uint64_t x = in[i];
        a += x;
        c ^= a;
        d += c;
        e ^= d;
        f += e;
        g ^= f;
        h += g;
        k ^= h;
        m += k;
        p ^= m;
    }
    return a + c + d + e + f + g + h + k + m + p;
}

CPERF_BENCH(Case)
{
    static uint64_t in[2048];
    for (int i = 0; i < 2048; i++)
        in[i] = draw();
    CPERF_LOOP(b) {
        cperf_keep(stir_state(in, cperf_opaque((size_t)2048)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
