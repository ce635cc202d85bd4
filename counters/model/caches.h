/* Set-associative caches that replace the least recently used line, and the pages behind them. */
#pragma once

#include "base/hash.h"
#include "counters/model/geometry.h"

/* Most accesses hit, so a hint for each tag leads to its entry without a search. */
struct lru_cache {
    struct cache_size size;
    uint64_t clock, hint_mask;
    struct cache_entry {
        uint64_t tag, last_use;
    } * entries;
    uint32_t *hints;
};

void cache_init(struct lru_cache *cache, struct cache_size size);
void cache_free(struct lru_cache *cache);

/* Whether the tag is where its hint says. If so, that is a use. */
static inline bool cache_hint_hits(struct lru_cache *cache, uint64_t tag)
{
    struct cache_entry *entry = &cache->entries[cache->hints[tag & cache->hint_mask]];
    if (entry->tag != tag)
        return false;
    entry->last_use = ++cache->clock;
    return true;
}

/* Whether the set that `index` chooses had the tag. Afterwards it has. */
bool cache_search(struct lru_cache *cache, uint64_t tag, uint64_t index);

static inline bool cache_touch(struct lru_cache *cache, uint64_t tag)
{
    return cache_hint_hits(cache, tag) || cache_search(cache, tag, tag);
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
    if (cache_touch(&caches->l1, line))
        return LEVEL_L1;
    return caches_fetch(caches, memory, line);
}
