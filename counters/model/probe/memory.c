/* Times loads and stores that miss each cache and each level of the TLB. */
#include "counters/model/probe/probes.h"

#ifdef __x86_64__
#include "base/clock.h"
#include "base/memory.h"
#include "base/random.h"

#include <emmintrin.h>
#include <math.h>
#include <string.h>

enum {
    MIN_TURNS = 3,
    MAX_TURNS = 30,
    RUNS_IN_TURN = 2,
    RUN_ACCESSES = 4096,
    MOST_PAGES = 8192, /* twice what the largest TLBs hold */
    ARENA_BYTES = MOST_PAGES * PAGE_BYTES,
    FLUSHED_LINES = 2048,
    FLUSHED_STRIDE = 17 * LINE_BYTES, /* too far for a fetch of the neighbouring line to help */
    WINDOW_GAP = 40,                  /* instructions from one load to the next */
};

/* Pages that may fit a TLB. Each level's last count is taken to overflow it. */
static const uint32_t tlb_candidates[TLB_LEVELS][6] = {{32, 48, 64, 96, 128, 384},
                                                       {512, 1024, 1536, 2048, 3072, MOST_PAGES}};

enum traversal { CHASE, LOADS, STORES, SPACED_LOADS };

/* Lines at a stride, in order or shuffled, and a way to go through them. */
struct memory_probe {
    uint32_t lines, stride;
    bool shuffled, flushed;
    enum traversal traversal;
    float *cycles; /* for each line: the least so far, or 0 */
};

struct probe_list {
    struct memory_probe *items;
    size_t count;
};

static uint32_t at_most(uint64_t value, uint32_t most)
{
    return value < most ? (uint32_t)value : most;
}

static void traverse(enum traversal traversal, char *arena, const uint32_t *offsets, size_t count,
                     size_t rounds)
{
    void *volatile *at = (void *)(arena + offsets[0]);
    for (size_t round = 0; round < rounds; round++) {
        switch (traversal) {
        case CHASE:
            for (size_t i = 0; i < count; i++)
                at = *at;
            break;
        case LOADS:
            for (size_t i = 0; i < count; i++)
                (void)*(volatile char *)(arena + offsets[i]);
            break;
        case STORES:
            for (size_t i = 0; i < count; i++)
                *(volatile char *)(arena + offsets[i]) = 0;
            break;
        case SPACED_LOADS:
            for (size_t i = 0; i < count; i++)
                __asm__ volatile("mov (%0),%%eax\n.rept %c1\nlea 1(%0),%%ecx\n.endr"
                                 :
                                 : "r"(arena + offsets[i]), "i"(WINDOW_GAP - 5)
                                 : "eax", "ecx");
            break;
        }
    }
}

static uint32_t *lay_out(const struct memory_probe *probe, char *arena)
{
    uint32_t *offsets = xcalloc(probe->lines, sizeof *offsets);
    uint64_t seed = 0;
    for (uint32_t i = 0; i < probe->lines; i++) {
        size_t other = probe->shuffled ? (size_t)((random_next(&seed) >> 32) * (i + 1) >> 32) : i;
        offsets[i] = offsets[other];
        offsets[other] = i * probe->stride % ARENA_BYTES;
    }
    for (uint32_t i = 0; probe->traversal == CHASE && i < probe->lines; i++)
        *(void **)(arena + offsets[i]) = arena + offsets[i + 1 < probe->lines ? i + 1 : 0];
    return offsets;
}

/* A run is short, and the lines are put in place just before it, so another process seldom cuts in.
 */
static void take_turn(const struct memory_probe *probe, char *arena, double cycle_ns)
{
    if (probe->lines == 0)
        return;
    uint32_t *offsets = lay_out(probe, arena);
    size_t count = at_most(probe->lines, RUN_ACCESSES);
    size_t rounds = probe->flushed ? 1 : RUN_ACCESSES / count;
    for (int run = 0; run < RUNS_IN_TURN; run++) {
        traverse(probe->traversal == STORES ? STORES : LOADS, arena, offsets, probe->lines, 2);
        for (size_t i = 0; probe->flushed && i < count; i++)
            _mm_clflush(arena + offsets[i]);
        _mm_mfence();
        uint64_t start = clock_now();
        traverse(probe->traversal, arena, offsets, count, rounds);
        _mm_mfence();
        float cycles = (float)((double)(clock_now() - start) / cycle_ns / (double)(count * rounds));
        if (*probe->cycles == 0 || cycles < *probe->cycles)
            *probe->cycles = cycles;
    }
    free(offsets);
}

static void add_probe(struct probe_list *list, struct memory_probe probe, enum traversal traversal,
                      float *cycles)
{
    probe.traversal = traversal;
    probe.cycles = cycles;
    *ARRAY_PUSH(list->items, list->count) = probe;
}

/* Four times what the level before holds is too much for it, and little for this one. */
static void add_level(struct probe_list *list, struct core_constants *constants,
                      enum cache_level level)
{
    uint64_t before = cache_size_lines(constants->geometry.caches[level - 1]);
    uint32_t lines = at_most(4 * before, ARENA_BYTES / LINE_BYTES);
    struct memory_probe patterns[PATTERN_COUNT] = {
        [PATTERN_STREAM] = {.lines = lines, .stride = LINE_BYTES},
        [PATTERN_SCATTER] = {.lines = lines, .stride = LINE_BYTES, .shuffled = true},
        [PATTERN_CONFLICT] = {.lines = lines / (PAGE_BYTES / LINE_BYTES), .stride = PAGE_BYTES},
    };
    for (size_t i = 0; i < PATTERN_COUNT; i++) {
        if (level == LEVEL_MEMORY) {
            patterns[i].flushed = true;
            patterns[i].lines = i == PATTERN_CONFLICT ? FLUSHED_LINES / 2 : FLUSHED_LINES;
            patterns[i].stride = i == PATTERN_SCATTER ? FLUSHED_STRIDE : patterns[i].stride;
        }
        add_probe(list, patterns[i], LOADS, &constants->miss_interval[level][i][0]);
        add_probe(list, patterns[i], STORES, &constants->miss_interval[level][i][1]);
    }
    add_probe(list, patterns[PATTERN_SCATTER], CHASE, &constants->miss_latency[level]);
}

/* The same number of lines, each in a page of its own and side by side. */
struct tlb_times {
    float spread, packed;
};

static void add_pages(struct probe_list *list, uint32_t pages, enum traversal traversal,
                      struct tlb_times *times)
{
    struct memory_probe probe = {.lines = pages, .stride = LINE_BYTES, .shuffled = true};
    add_probe(list, probe, traversal, &times->packed);
    probe.stride += PAGE_BYTES;
    add_probe(list, probe, traversal, &times->spread);
}

/* A level holds the most pages that cost under a quarter of what too many do. */
static void read_tlb(struct core_constants *constants, size_t level, const struct tlb_times *times)
{
    size_t last = COUNT_OF(tlb_candidates[level]) - 1, fits = last - 1;
    float hit = level ? constants->tlb_latency[level - 1] : 0;
    float miss = fmaxf(hit, times[last].spread - times[last].packed);
    while (fits > 0 && times[fits].spread - times[fits].packed > hit + (miss - hit) / 4)
        fits--;
    constants->tlb_entries[level] = tlb_candidates[level][fits];
    constants->tlb_latency[level] = miss;
}

static void run_probes(const struct probe_list *list, double cycle_ns, uint64_t deadline)
{
    /* From malloc, so that it has huge pages if a program's memory would. */
    char *memory = xcalloc(ARENA_BYTES + PAGE_BYTES, 1);
    char *arena = memory + (-(uintptr_t)memory & (PAGE_BYTES - 1));
    for (size_t at = 0; at < ARENA_BYTES; at += PAGE_BYTES)
        *(volatile char *)(arena + at) = 1;
    for (int turn = 0; turn < MIN_TURNS || (turn < MAX_TURNS && clock_now() < deadline); turn++)
        for (size_t i = 0; i < list->count; i++)
            take_turn(&list->items[i], arena, cycle_ns);
    free(memory);
}

void probe_memory(struct core_constants *constants, uint64_t deadline)
{
    struct probe_list list = {0};
    struct tlb_times pages[TLB_LEVELS][COUNT_OF(tlb_candidates[0])] = {0}, walks = {0};
    float spaced = 0;
    for (enum cache_level level = LEVEL_L2; level < LEVEL_COUNT; level++)
        add_level(&list, constants, level);
    add_probe(&list, list.items[list.count - 1], SPACED_LOADS, &spaced);
    for (size_t level = 0; level < TLB_LEVELS; level++)
        for (size_t i = 0; i < COUNT_OF(pages[level]); i++)
            add_pages(&list, tlb_candidates[level][i], CHASE, &pages[level][i]);
    add_pages(&list, MOST_PAGES, LOADS, &walks);
    run_probes(&list, constants->cycle_ns, deadline);
    free(list.items);

    for (size_t level = 0; level < TLB_LEVELS; level++)
        read_tlb(constants, level, pages[level]);
    constants->walk_interval = fmaxf(0, walks.spread - walks.packed);
    /* As many misses overlap as the window has gaps. */
    float window = WINDOW_GAP * constants->miss_latency[LEVEL_MEMORY] / spaced;
    constants->window = (uint32_t)fminf(fmaxf(window, WINDOW_GAP), MAX_WINDOW);
    for (enum cache_level level = LEVEL_L2; level < LEVEL_COUNT; level++) {
        float others = constants->costs[OP_LOAD].latency;
        others += level == LEVEL_L2 ? 0 : constants->tlb_latency[0];
        constants->miss_latency[level] = fmaxf(0, constants->miss_latency[level] - others);
    }
}
#endif
