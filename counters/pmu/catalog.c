/* perf's generic, cache and software events, raw codes, and the sets. */
#include "counters/pmu/catalog.h"

#include "base/memory.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

const struct event_set event_sets[] = {
    {"default", "cycles,instructions,branch-misses,cache-misses"},
    {"cache", "cache-references,cache-misses,L1-dcache-loads,L1-dcache-load-misses,LLC-loads,"
              "LLC-load-misses"},
    {"branch", "branches,branch-misses"},
    {0},
};

#define HARDWARE(id) PERF_TYPE_HARDWARE, PERF_COUNT_HW_##id
#define SOFTWARE(id) PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##id

static const struct generic {
    const char *name, *alias;
    uint32_t type, config;
    const char *description;
} generics[] = {
    {"cycles", "cpu-cycles", HARDWARE(CPU_CYCLES), "Core clock cycles"},
    {"instructions", NULL, HARDWARE(INSTRUCTIONS), "Instructions retired"},
    {"branches", "branch-instructions", HARDWARE(BRANCH_INSTRUCTIONS), "Branches retired"},
    {"branch-misses", NULL, HARDWARE(BRANCH_MISSES), "Mispredicted branches"},
    {"cache-references", NULL, HARDWARE(CACHE_REFERENCES),
     "Requests to the last-level cache on Intel, to L2 on AMD"},
    {"cache-misses", NULL, HARDWARE(CACHE_MISSES),
     "Misses of the last-level cache on Intel, of L2 on AMD"},
    {"ref-cycles", NULL, HARDWARE(REF_CPU_CYCLES), "Cycles at the fixed reference frequency"},
    {"bus-cycles", NULL, HARDWARE(BUS_CYCLES), "Cycles of the bus or crystal clock"},
    {"stalled-cycles-frontend", "idle-cycles-frontend", HARDWARE(STALLED_CYCLES_FRONTEND),
     "Cycles in which the front end delivered nothing"},
    {"stalled-cycles-backend", "idle-cycles-backend", HARDWARE(STALLED_CYCLES_BACKEND),
     "Cycles in which the back end accepted nothing"},
    {"task-clock", NULL, SOFTWARE(TASK_CLOCK), "Nanoseconds on a CPU, over all threads"},
    {"cpu-clock", NULL, SOFTWARE(CPU_CLOCK), "Nanoseconds on a CPU, by each CPU's own timer"},
    {"page-faults", "faults", SOFTWARE(PAGE_FAULTS), "Page faults"},
    {"minor-faults", NULL, SOFTWARE(PAGE_FAULTS_MIN), "Page faults that needed no I/O"},
    {"major-faults", NULL, SOFTWARE(PAGE_FAULTS_MAJ), "Page faults that needed I/O"},
    {"context-switches", "cs", SOFTWARE(CONTEXT_SWITCHES), "Times that a thread left its CPU"},
    {"cpu-migrations", "migrations", SOFTWARE(CPU_MIGRATIONS), "Moves to another CPU"},
    {"alignment-faults", NULL, SOFTWARE(ALIGNMENT_FAULTS), "Misaligned accesses that trapped"},
    {"emulation-faults", NULL, SOFTWARE(EMULATION_FAULTS), "Instructions emulated by the kernel"},
};

enum { LOADS = 1, STORES = 2, PREFETCHES = 4 };

static const struct cache {
    const char *name, *description;
    unsigned operations;
} caches[] = {
    [PERF_COUNT_HW_CACHE_L1D] = {"L1-dcache", "L1 data cache", LOADS | STORES | PREFETCHES},
    [PERF_COUNT_HW_CACHE_L1I] = {"L1-icache", "L1 instruction cache", LOADS | PREFETCHES},
    [PERF_COUNT_HW_CACHE_LL] = {"LLC", "Last-level cache", LOADS | STORES | PREFETCHES},
    [PERF_COUNT_HW_CACHE_DTLB] = {"dTLB", "Data TLB", LOADS | STORES | PREFETCHES},
    [PERF_COUNT_HW_CACHE_ITLB] = {"iTLB", "Instruction TLB", LOADS},
    [PERF_COUNT_HW_CACHE_BPU] = {"branch", "Branch predictor", LOADS},
    [PERF_COUNT_HW_CACHE_NODE] = {"node", "Local memory", LOADS | STORES | PREFETCHES},
};

/* In the kernel's order: by operation, and the access before the miss. */
static const struct access {
    const char *suffix, *description;
} accesses[] = {
    {"loads", "loads"},           {"load-misses", "loads that missed"},
    {"stores", "stores"},         {"store-misses", "stores that missed"},
    {"prefetches", "prefetches"}, {"prefetch-misses", "prefetches that missed"},
};

enum { CACHE_EVENTS = COUNT_OF(caches) * COUNT_OF(accesses) };

struct cache_event {
    char name[32], description[64];
    uint64_t config;
};

/* False for the combinations that make no sense, such as stores to the instruction cache. */
static bool cache_event_at(size_t index, struct cache_event *event)
{
    size_t cache = index / COUNT_OF(accesses), access = index % COUNT_OF(accesses);
    size_t operation = access / 2, missed = access % 2;
    snprintf(event->name, sizeof event->name, "%s-%s", caches[cache].name, accesses[access].suffix);
    snprintf(event->description, sizeof event->description, "%s %s", caches[cache].description,
             accesses[access].description);
    event->config = cache | operation << 8 | missed << 16;
    return caches[cache].operations & 1U << operation;
}

static bool encode_as(struct perf_event_attr *attr, uint32_t type, uint64_t config)
{
    attr->type = type;
    attr->config = config;
    return true;
}

static bool encode_raw(const char *name, struct perf_event_attr *attr)
{
    if (name[0] != 'r')
        return false;
    const char *digits = name + (strncmp(name, "r0x", 3) == 0 ? 3 : 1);
    size_t length = strspn(digits, "0123456789abcdefABCDEF");
    return length >= 1 && length <= 16 && !digits[length] &&
           encode_as(attr, PERF_TYPE_RAW, strtoull(digits, NULL, 16));
}

bool catalog_encode(const char *name, struct perf_event_attr *attr)
{
    for (const struct generic *g = generics; g < generics + COUNT_OF(generics); g++)
        if (strcasecmp(name, g->name) == 0 || (g->alias && strcasecmp(name, g->alias) == 0))
            return encode_as(attr, g->type, g->config);
    struct cache_event event;
    for (size_t i = 0; i < CACHE_EVENTS; i++)
        if (cache_event_at(i, &event) && strcasecmp(name, event.name) == 0)
            return encode_as(attr, PERF_TYPE_HW_CACHE, event.config);
    return encode_raw(name, attr);
}

void catalog_visit(event_visitor *visit, void *context)
{
    for (const struct generic *g = generics; g < generics + COUNT_OF(generics); g++) {
        visit(context, g->name, g->description);
        if (g->alias)
            visit(context, g->alias, g->description);
    }
    struct cache_event event;
    for (size_t i = 0; i < CACHE_EVENTS; i++)
        if (cache_event_at(i, &event))
            visit(context, event.name, event.description);
}
