/* Work whose counts are known beforehand, to check a PMU against. */
#pragma once

#include <stdint.h>

/* Two instructions a trip, one of them a branch. There must be at least one trip. */
static inline void known_loop(uint64_t trips)
{
#if defined(__x86_64__)
    __asm__ volatile("1: dec %0; jnz 1b" : "+r"(trips) : : "cc");
#elif defined(__aarch64__)
    __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(trips) : : "cc");
#else
#error "cperf runs on x86-64, and for its tests on aarch64"
#endif
}

/* Runs loops of unpredictable length, so that any real branch predictor misses. */
static inline void erratic_loops(unsigned count)
{
    static uint64_t state;
    while (count--) {
        state = state * UINT64_C(6364136223846793005) + 1;
        known_loop(1 + (state >> 62));
    }
}
