/* What happens behind L1: the choice of physical pages, and the outer caches. */
#include "counters/model/caches.h"

#include "base/memory.h"

enum { PAGE_LINES = PAGE_BYTES / LINE_BYTES, REGION_PAGES = 512 };
/* 16 GiB, in 16 MiB. No cache holds on to a line while a program goes through that much. */
enum { MAX_REGIONS = 8192 };

struct page_region {
    uint64_t number;
    uint32_t frames[REGION_PAGES];
};

void cache_init(struct lru_cache *cache, struct cache_size size)
{
    *cache = (struct lru_cache){size, xcalloc(cache_size_lines(size) + 1, sizeof *cache->tags)};
}

void cache_free(struct lru_cache *cache)
{
    free(cache->tags);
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
    while (*frame == 0)
        *frame = ++memory->frame_count;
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
    uint64_t physical =
        (uint64_t)shared_memory_frame(memory, line) * PAGE_LINES + line % PAGE_LINES;
    if (cache_touch(&caches->l2, physical))
        return LEVEL_L2;
    return cache_touch(&memory->l3, physical) ? LEVEL_L3 : LEVEL_MEMORY;
}
