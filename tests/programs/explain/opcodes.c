// timed gcc -O2 -DPERIOD=64 | gcc -O2 -DPERIOD=COUNT | branch-misses new run_program;
/* A program that repeats is learned by the predictor, and one that does not is not. */
#include "case.h"

enum { COUNT = 1 << 17 };
static uint8_t program[COUNT];

NOINLINE uint32_t run_program(const uint8_t *codes, size_t n)
{
    uint32_t x = 1;
    for (size_t i = 0; i < n; i++)
        switch (codes[i]) {
        case 0:
            x += 3;
            break;
        case 1:
            x ^= x >> 3;
            break;
        case 2:
            x *= 5;
            break;
        case 3:
            x = ~x;
            break;
        case 4:
            x <<= 2;
            break;
        default:
            x |= 64;
        }
    return x;
}

CASE(for (size_t i = 0; i < COUNT; i++) program[i] = i < PERIOD ? rand() % 6 : program[i - PERIOD],
     cperf_keep(run_program(program, cperf_opaque((size_t)COUNT))))
