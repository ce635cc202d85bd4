/* What differs between x86-64 and aarch64: a cheap timestamp, and the core clock. */
#pragma once

#include "base/clock.h"

/* A timestamp at a constant rate, taken once all earlier instructions are done. */
static inline uint64_t arch_ticks(void)
{
#if defined __x86_64__
    uint64_t low, high;
    __asm__ volatile("lfence; rdtsc" : "=a"(low), "=d"(high) : : "memory");
    return high << 32 | low;
#elif defined __aarch64__
    uint64_t ticks;
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks) : : "memory");
    return ticks;
#endif
}

/* Register to register, because recent Intel cores fold additions of constants. */
#if defined __x86_64__
#define ARCH_ADDITION "add %1, %0"
#elif defined __aarch64__
#define ARCH_ADDITION "add %0, %0, %1"
#endif

/* The core's clock now, from the fastest of a few chains of additions that take a cycle each. */
static inline double arch_clock_ghz(void)
{
    enum { TRIES = 5, ROUNDS = 256, ADDITIONS = 128 };
    uint64_t least = UINT64_MAX;
    for (int try = 0; try < TRIES; try++) {
        uint64_t start = clock_now(), sum = start;
        for (int round = 0; round < ROUNDS; round++)
            __asm__ volatile(".rept 128\n" ARCH_ADDITION "\n.endr"
                             : "+&r"(sum)
                             : "r"(start)
                             : "cc");
        uint64_t ns = clock_now() - start;
        least = ns && ns < least ? ns : least;
    }
    return (double)(ROUNDS * ADDITIONS) / (double)least;
}
