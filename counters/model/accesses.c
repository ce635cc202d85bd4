/* The TLB, the prefetchers and the test for conflicts, around the caches. */
#include "counters/model/accesses.h"

enum {
    TLB_WAYS = 8,
    CONFIDENT = 2, /* repeats of a stride */
    MOST_CONFIDENT = 4,
    LONGEST_PREFETCH = PAGE_BYTES / 2, /* of a stride, in bytes */
    STREAM_REACH = 128,                /* fills between two lines of one stream */
    CONFLICT_STRIDE = 4 * LINE_BYTES,  /* its multiples use at most a quarter of the sets */
    CONFLICT_SHARE = 16,               /* no line is lost by chance while 1/16 of a cache fills */
};

void stride_watch_add(struct stride_watch *watch, uint64_t address)
{
    int64_t step = (int64_t)(address - watch->last);
    watch->last = address;
    watch->steps++;
    if (step == watch->stride) {
        watch->confidence = (uint8_t)(watch->confidence + (watch->confidence < MOST_CONFIDENT));
        watch->steady_steps++;
    } else if (watch->confidence > 0) {
        watch->confidence--;
    } else {
        watch->stride = step;
    }
}

int64_t stride_watch_usual(const struct stride_watch *watch)
{
    return watch->confidence > 0 && watch->steady_steps > watch->steps / 2 ? watch->stride : 0;
}

void data_side_init(struct data_side *side, const struct core_constants *constants)
{
    private_caches_init(&side->caches, &constants->geometry);
    for (size_t i = 0; i < TLB_LEVELS; i++)
        cache_init(&side->tlbs[i],
                   (struct cache_size){constants->tlb_entries[i] / TLB_WAYS, TLB_WAYS});
}

void data_side_free(struct data_side *side)
{
    private_caches_free(&side->caches);
    for (size_t i = 0; i < TLB_LEVELS; i++)
        cache_free(&side->tlbs[i]);
}

static struct line_fill *fill_of(struct data_side *side, uint64_t line)
{
    return &side->fills[line_hash(line, FILL_BITS)];
}

/* How many lines came into L1 since this one did. */
static uint64_t fills_since(struct data_side *side, uint64_t line)
{
    const struct line_fill *fill = fill_of(side, line);
    return fill->line == line ? side->fill_count - fill->number : UINT64_MAX;
}

static bool continues_stream(struct data_side *side, uint64_t line, int64_t direction)
{
    return fills_since(side, line - (uint64_t)direction) < STREAM_REACH &&
           fills_since(side, line - 2 * (uint64_t)direction) < STREAM_REACH;
}

static void classify_miss(struct data_side *side, const struct shared_memory *memory, uint64_t line,
                          int64_t stride, struct line_outcome *outcome)
{
    const struct cache_size lacking[] = {side->caches.l1.size, side->caches.l2.size,
                                         memory->l3.size};
    uint64_t room = cache_size_lines(lacking[outcome->level - 1]);
    bool few_sets = stride != 0 && stride % CONFLICT_STRIDE == 0;
    /* The outermost cache that lacked it had room for all that came since. */
    if (fills_since(side, line) < (few_sets ? room : room / CONFLICT_SHARE)) {
        outcome->pattern = PATTERN_CONFLICT;
    } else if (continues_stream(side, line, 1) || continues_stream(side, line, -1)) {
        outcome->pattern = PATTERN_STREAM;
        outcome->prefetched = true;
    } else {
        outcome->pattern = PATTERN_SCATTER;
        outcome->prefetched =
            stride != 0 && stride >= -LONGEST_PREFETCH && stride <= LONGEST_PREFETCH;
    }
    *fill_of(side, line) = (struct line_fill){line, ++side->fill_count};
}

struct line_outcome data_side_access(struct data_side *side, struct shared_memory *memory,
                                     uint64_t line, const struct stride_watch *watch)
{
    struct line_outcome outcome = {.level = caches_access(&side->caches, memory, line)};
    uint64_t page = line >> (PAGE_BITS - LINE_BITS);
    if (page != side->last_page) {
        side->last_page = page;
        uint32_t frame = shared_memory_frame(memory, line);
        while (outcome.tlb_misses < TLB_LEVELS &&
               !cache_touch(&side->tlbs[outcome.tlb_misses], frame))
            outcome.tlb_misses++;
    }
    if (outcome.level != LEVEL_L1)
        classify_miss(side, memory, line, watch->confidence >= CONFIDENT ? watch->stride : 0,
                      &outcome);
    return outcome;
}
