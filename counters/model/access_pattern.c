/*
 * Other data can cost time with no more cache misses: a prefetcher follows only steady steps, a
 * load waits for a recent store to its address, and scattered pages miss the TLB.
 */
#include "counters/model/access_pattern.h"

#include "base/memory.h"
#include "counters/model/blocks.h"
#include "counters/model/caches.h"

#include <sys/param.h>

/* No core holds a store for RECENT_ACCESSES, and no store is wider than WIDEST_STORE. */
enum { RECENT_ACCESSES = 256, WIDEST_STORE = 64, STORE_SLOTS = 1 << 16, TLB_WAYS = 16 };
static const unsigned tlb_pages[PATTERN_TLBS] = {64, 2048};

struct latest_access {
    uint64_t address, step;
};

struct access_pattern {
    struct access_counts counts;
    struct lru_cache tlbs[PATTERN_TLBS];
    uint64_t accesses;
    struct stored_byte {
        uint64_t address, when;
    } stores[STORE_SLOTS];
};

struct access_pattern *access_pattern_new(void)
{
    struct access_pattern *pattern = xcalloc(1, sizeof *pattern);
    for (size_t i = 0; i < PATTERN_TLBS; i++)
        cache_init(&pattern->tlbs[i], (struct cache_size){tlb_pages[i] / TLB_WAYS, TLB_WAYS});
    return pattern;
}

void access_pattern_free(struct access_pattern *pattern)
{
    for (size_t i = 0; pattern && i < PATTERN_TLBS; i++)
        cache_free(&pattern->tlbs[i]);
    free(pattern);
}

static unsigned bits_of(uint64_t number)
{
    return number ? 64 - (unsigned)__builtin_clzll(number) : 0;
}

static unsigned class_of(uint64_t distance)
{
    return MIN(bits_of(distance), PATTERN_CLASSES - 1);
}

static void add_access(struct access_pattern *pattern, const struct trace_access *access,
                       uint64_t address, struct latest_access *latest)
{
    struct access_counts *counts = &pattern->counts;
    uint64_t step = address - latest->address, now = ++pattern->accesses;
    counts->steps[class_of(MIN(step, -step))][step == latest->step]++;
    *latest = (struct latest_access){address, step};

    const struct stored_byte *store = &pattern->stores[address % STORE_SLOTS];
    if (access->reads && store->address == address && now - store->when < RECENT_ACCESSES)
        counts->reloads[class_of(now - store->when)]++;
    for (uint64_t i = 0; access->writes && i < MIN(access->size, WIDEST_STORE); i++)
        pattern->stores[(address + i) % STORE_SLOTS] = (struct stored_byte){address + i, now};

    for (size_t i = 0; i < PATTERN_TLBS && !cache_touch(&pattern->tlbs[i], address / PAGE_BYTES);
         i++)
        counts->page_misses[i]++;
}

static void consume(void *context, struct trace_batch *batch)
{
    struct access_pattern *pattern = context;
    const uint64_t *words;
    for (struct trace_block *block; (block = trace_batch_next(batch, &words));) {
        if (!batch->counted || !block->counted)
            continue;
        for (size_t i = block->word_count - block->quotient_count; i < block->word_count; i++)
            pattern->counts
                .quotients[words[i] >> 63 ? 64 + bits_of(~words[i]) : bits_of(words[i])]++;
        if (!block->user && block->access_count)
            block->user = xcalloc(block->access_count, sizeof(struct latest_access));
        struct latest_access *latest = block->user;
        for (size_t i = 0; i < block->access_count; i++) {
            const struct trace_access *access = &block->accesses[i];
            for (unsigned span = 0; span < access_span_count(access); span++)
                add_access(pattern, access, access_span(block, access, words, span).address,
                           &latest[i]);
        }
    }
}

struct trace_sink access_pattern_sink(struct access_pattern *pattern)
{
    return (struct trace_sink){
        .context = pattern, .consume = consume, .forget = model_block_forget};
}

struct access_counts access_pattern_take(struct access_pattern *pattern)
{
    struct access_counts counts = pattern->counts;
    pattern->counts = (struct access_counts){0};
    return counts;
}

static uint64_t gap(uint64_t a, uint64_t b)
{
    return MAX(a, b) - MIN(a, b);
}

uint64_t access_counts_distance(const struct access_counts *a, const struct access_counts *b)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < PATTERN_CLASSES; i++)
        sum += gap(a->steps[i][false], b->steps[i][false]) +
               gap(a->steps[i][true], b->steps[i][true]) + gap(a->reloads[i], b->reloads[i]);
    return sum / 2;
}

uint64_t access_counts_like_divisions(const struct access_counts *a, const struct access_counts *b)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < PATTERN_QUOTIENTS; i++)
        sum += MIN(a->quotients[i], b->quotients[i]);
    return sum;
}
