// timed clang -O2 | clang -O2 -DNEW | branch-misses new interpret;
/* The same interpreter; new's opcodes are random, so its indirect jump is mispredicted. */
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

__attribute__((noinline)) uint64_t interpret(const uint8_t *code, size_t n)
{
    uint64_t a = 1, c = 2;
    for (size_t i = 0; i < n; i++) {
        switch (code[i]) {
        case 0:
            a += c;
            break;
        case 1:
            c ^= a;
            break;
        case 2:
            a <<= 1;
            break;
        case 3:
            c += 9;
            break;
        case 4:
            a ^= 77;
            break;
        case 5:
            c >>= 1;
            break;
        case 6:
            a -= 3;
            break;
        default:
            c -= a;
        }
    }
    return a + c;
}

CPERF_BENCH(Case)
{
    static uint8_t code[100000];
    for (size_t i = 0; i < sizeof code; i++) {
        uint32_t op = draw();
#ifndef NEW
        op = (uint32_t)(i / 500);
#endif
        code[i] = (uint8_t)(op % 8);
    }
    CPERF_LOOP(b) {
        cperf_keep(interpret(code, cperf_opaque(sizeof code)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
