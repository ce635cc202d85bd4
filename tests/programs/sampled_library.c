/* A library for the benchmarks in sampled.c to open. */
#include <stdint.h>

static __attribute__((noinline)) uint64_t hidden(uint64_t rounds)
{
    uint64_t x = rounds;
    while (rounds--)
        x = (x ^ x >> 29) * 0x9e3779b97f4a7c15;
    return x;
}

uint64_t in_library(uint64_t rounds)
{
    return hidden(rounds) + 1;
}
