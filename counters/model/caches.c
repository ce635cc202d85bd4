/* What happens behind L1: the choice of physical pages, and the outer caches. */
#include "counters/model/caches.h"

#include "base/memory.h"

enum {
    PAGE_LINES = PAGE_BYTES / LINE_BYTES,
    REGION_PAGES = 512,
    FRAME_RUN = 32,
    MAX_FRAMES = 1 << 30
};
/* 16 GiB, in 16 MiB. No cache holds on to a line while a program goes through that much. */
enum { MAX_REGIONS = 8192 };
enum { FEWEST_HINTS = 4096 };

struct page_region {
    uint64_t number;
    uint32_t frames[REGION_PAGES];
};

void cache_init(struct lru_cache *cache, struct cache_size size)
{
    size_t hints = FEWEST_HINTS;
    while (hints < cache_size_lines(size))
        hints *= 2;
    *cache =
        (struct lru_cache){.size = size,
                           .hint_mask = hints - 1,
                           .entries = xcalloc(cache_size_lines(size) + 1, sizeof *cache->entries),
                           .hints = xcalloc(hints, sizeof *cache->hints)};
}

void cache_free(struct lru_cache *cache)
{
    free(cache->entries);
    free(cache->hints);
}

bool cache_search(struct lru_cache *cache, uint64_t tag, uint64_t index)
{
    uint64_t sets = cache->size.sets, least = UINT64_MAX;
    if (sets == 0)
        return false;
    uint64_t set = sets & (sets - 1) ? index % sets : index & (sets - 1);
    struct cache_entry *ways = cache->entries + set * cache->size.ways;
    /* Without a branch: the entry with the tag ranks as the oldest, and has its way in the low
     * bits. */
    for (size_t i = 0; i < cache->size.ways; i++) {
        uint64_t rank = (ways[i].last_use + 1) * (ways[i].tag != tag) * MAX_WAYS + i;
        least = rank < least ? rank : least;
    }
    struct cache_entry *entry = &ways[least % MAX_WAYS];
    *entry = (struct cache_entry){tag, ++cache->clock};
    cache->hints[tag & cache->hint_mask] = (uint32_t)(entry - cache->entries);
    return least < MAX_WAYS;
}

static struct page_region *find_region(struct shared_memory *memory, uint64_t number)
{
    struct page_region *region = hash_find(&memory->regions, &number, sizeof number);
    if (region)
        return region;
    if (memory->region_count++ == MAX_REGIONS) {
        hash_free(&memory->regions);
        for (size_t i = 0; i < RECENT_REGIONS; i++)
            memory->recent[i] = NULL;
        memory->region_count = 1;
    }
    region = hash_add(&memory->regions, &number, sizeof number, sizeof *region);
    region->number = number;
    return region;
}

uint32_t shared_memory_frame(struct shared_memory *memory, uint64_t line)
{
    uint64_t page = line / PAGE_LINES, number = page / REGION_PAGES;
    struct page_region *region = memory->recent[number % RECENT_REGIONS];
    if (!region || region->number != number) {
        region = find_region(memory, number);
        memory->recent[number % RECENT_REGIONS] = region;
    }
    uint32_t *frame = &region->frames[page % REGION_PAGES];
    if (*frame == 0) {
        /* Each run of pages fills a cache's sets evenly, but in no order that a stride could
         * follow. */
        uint32_t count = memory->frame_count++ % MAX_FRAMES + FRAME_RUN;
        *frame = count ^ (uint32_t)line_hash(count / FRAME_RUN, 16) % FRAME_RUN;
    }
    return *frame;
}

void shared_memory_free(struct shared_memory *memory)
{
    cache_free(&memory->l3);
    hash_free(&memory->regions);
}

void private_caches_init(struct private_caches *caches, const struct geometry *geometry)
{
    cache_init(&caches->l1, geometry->caches[LEVEL_L1]);
    cache_init(&caches->l2, geometry->caches[LEVEL_L2]);
}

void private_caches_free(struct private_caches *caches)
{
    cache_free(&caches->l1);
    cache_free(&caches->l2);
}

enum cache_level caches_fetch(struct private_caches *caches, struct shared_memory *memory,
                              uint64_t line)
{
    if (cache_hint_hits(&caches->l2, line))
        return LEVEL_L2;
    uint64_t physical =
        (uint64_t)shared_memory_frame(memory, line) * PAGE_LINES + line % PAGE_LINES;
    if (cache_search(&caches->l2, line, physical))
        return LEVEL_L2;
    bool hit = cache_hint_hits(&memory->l3, line) || cache_search(&memory->l3, line, physical);
    return hit ? LEVEL_L3 : LEVEL_MEMORY;
}
