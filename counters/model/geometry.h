/* The sizes of the modelled CPU's data caches. */
#pragma once

#include "base/error.h"

#include <stdint.h>

enum { LINE_BITS = 6, LINE_BYTES = 1 << LINE_BITS, PAGE_BITS = 12, PAGE_BYTES = 1 << PAGE_BITS };

/* Where an access finds its line. */
enum cache_level { LEVEL_L1, LEVEL_L2, LEVEL_L3, LEVEL_MEMORY, LEVEL_COUNT };

enum { MAX_WAYS = 32 };

struct cache_size {
    uint32_t sets, ways; /* no sets: the CPU has no such level */
};

static inline uint64_t cache_size_lines(struct cache_size size)
{
    return (uint64_t)size.sets * size.ways;
}

struct geometry {
    struct cache_size caches[LEVEL_MEMORY]; /* each thread has its own L1 and L2 */
};

/* For counts that must be equal on every machine: 32 KiB, 1 MiB and 8 MiB. */
extern const struct geometry geometry_fixed;

#define GEOMETRY_SYSFS "/sys/devices/system/cpu/cpu0/cache"

/* Reads this machine's from a folder such as GEOMETRY_SYSFS. */
bool geometry_read(const char *folder, struct geometry *geometry, struct error *err);
