/* Set-associative caches that replace the least recently used line, and the pages behind them. */
#pragma once

#include "base/hash.h"
#include "counters/model/geometry.h"

struct lru_cache {
    struct cache_size size;
    uint64_t *tags; /* in each set, the most recently used first */
};

void cache_init(struct lru_cache *cache, struct cache_size size);
void cache_free(struct lru_cache *cache);

/* Whether the set had the tag. Afterwards it has. */
static inline bool cache_touch_set(struct lru_cache *cache, uint64_t set, uint64_t tag)
{
    uint64_t *way = cache->tags + set * cache->size.ways, *end = way + cache->size.ways;
    uint64_t moved = tag;
    do {
        uint64_t found = *way;
        *way = moved;
        if (found == tag)
            return true;
        moved = found;
    } while (++way < end);
    return false;
}

static inline bool cache_touch(struct lru_cache *cache, uint64_t tag)
{
    uint64_t sets = cache->size.sets;
    return sets && cache_touch_set(cache, sets & (sets - 1) ? tag % sets : tag & (sets - 1), tag);
}

/* A line's number among those of all address spaces. */
static inline uint64_t line_of(uint32_t space, uint64_t address)
{
    return address >> LINE_BITS ^ (uint64_t)space << 52;
}

/* An index of that many bits, which no stride leaves uneven. */
static inline uint64_t line_hash(uint64_t line, int bits)
{
    return line * UINT64_C(0x9e3779b97f4a7c15) >> (64 - bits);
}

enum { RECENT_REGIONS = 1024 };

/*
 * The L3 cache and the memory, which all cores share. L2 and L3 go by physical addresses. Pages get
 * theirs in the order of their first use, so it does not matter where the kernel maps them.
 */
struct shared_memory {
    struct lru_cache l3;
    struct hash regions;
    struct page_region *recent[RECENT_REGIONS];
    uint32_t region_count, frame_count;
};

/* The physical page of a line. Never 0. */
uint32_t shared_memory_frame(struct shared_memory *memory, uint64_t line);
void shared_memory_free(struct shared_memory *memory);

struct private_caches {
    struct lru_cache l1, l2;
};

void private_caches_init(struct private_caches *caches, const struct geometry *geometry);
void private_caches_free(struct private_caches *caches);

enum cache_level caches_fetch(struct private_caches *caches, struct shared_memory *memory,
                              uint64_t line);

/* Where the line was. Afterwards L1 has it. */
static inline enum cache_level caches_access(struct private_caches *caches,
                                             struct shared_memory *memory, uint64_t line)
{
    if (cache_touch_set(&caches->l1, line & (caches->l1.size.sets - 1), line))
        return LEVEL_L1;
    return caches_fetch(caches, memory, line);
}
