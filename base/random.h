/* A seeded generator (SplitMix64) that gives the same numbers on every machine. */
#pragma once

#include <stdint.h>

static inline uint64_t random_next(uint64_t *state)
{
    uint64_t z = *state += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return z ^ z >> 31;
}

/* Adds a value to a digest. */
static inline uint64_t random_mix(uint64_t digest, uint64_t value)
{
    digest ^= value;
    return random_next(&digest);
}

/* From 0 up to, but not, 1. */
static inline double random_fraction(uint64_t *state)
{
    return (double)(random_next(state) >> 11) * 0x1p-53;
}

/* The same for one text in every release, since shards depend on it. */
static inline uint64_t random_hash(const char *text)
{
    uint64_t hash = 0;
    for (; *text; text++)
        hash = random_next(&(uint64_t){hash ^ (unsigned char)*text});
    return hash;
}
