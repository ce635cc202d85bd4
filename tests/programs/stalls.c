/* Pairs of benchmarks that differ in one cause: CauseSlow has it, and CauseFast does not. */
#include <cperf.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 4096, MANY = 1 << 16, LINE = 64, PAGE = 4096 };

static uint32_t values[MANY];

#define BENCH(name, set_up, op)                                                                    \
    CPERF_BENCH(name)                                                                              \
    {                                                                                              \
        for (uint32_t i = 0; i < MANY; i++)                                                        \
            values[i] = (uint32_t)random();                                                        \
        set_up;                                                                                    \
        CPERF_LOOP(b) {                                                                            \
            op;                                                                                    \
            cperf_keep(&values[0]);                                                                \
        }                                                                                          \
    }
#define EACH(count) for (size_t i = 0, n = cperf_opaque((size_t)(count)); i < n; i++)

BENCH(ChainsSumSlow, double sum = 0, EACH(COUNT) sum = sum * 0.5 + values[i]; cperf_keep(sum))
BENCH(ChainsSumFast, double sum = 0, EACH(COUNT) sum += values[i] * 0.5; cperf_keep(sum))
BENCH(ChainsHashSlow, uint64_t h = 1, EACH(COUNT) h = (h ^ h >> 29) * 0x9e3779b1 + values[i];
      cperf_keep(h))
BENCH(ChainsHashFast, uint64_t h = 1, EACH(COUNT) h += (values[i] ^ values[i] >> 9) * 0x9e3779b1UL;
      cperf_keep(h))

static uint16_t bins[256];
BENCH(ChainsBinsSlow, uint32_t mask = cperf_opaque(0U), EACH(COUNT) bins[values[i] & mask]++;
      cperf_keep(&bins[0]))
BENCH(ChainsBinsFast, uint32_t mask = cperf_opaque(255U),
      EACH(COUNT) bins[(i + values[0]) & mask]++;
      cperf_keep(&bins[0]))

BENCH(DivisionIntegerSlow, uint64_t by = cperf_opaque(1024UL),
      EACH(COUNT) cperf_keep(values[i] % by))
BENCH(DivisionIntegerFast, , EACH(COUNT) cperf_keep(values[i] % 1024))
BENCH(DivisionRootSlow, , EACH(COUNT) cperf_keep(sqrt(values[i])))
BENCH(DivisionRootFast, , EACH(COUNT) cperf_keep(values[i] * 0.5))

static void keep_if(uint32_t value, uint32_t mask)
{
    if (value & mask)
        bins[0] = (uint16_t)value;
    cperf_keep(&bins[0]);
}

BENCH(BranchesFilterSlow, uint32_t mask = cperf_opaque(1U), EACH(MANY) keep_if(values[i], mask))
BENCH(BranchesFilterFast, uint32_t mask = cperf_opaque(~0U), EACH(MANY) keep_if(values[i], mask))

static uint32_t twice(uint32_t x)
{
    return 2 * x;
}

static uint32_t half(uint32_t x)
{
    return x / 2;
}

static uint32_t (*const steps[])(uint32_t) = {twice, half};
BENCH(BranchesTargetSlow, uint32_t mask = cperf_opaque(1U),
      EACH(MANY) cperf_keep(steps[values[i] & mask](3)))
BENCH(BranchesTargetFast, uint32_t mask = cperf_opaque(0U),
      EACH(MANY) cperf_keep(steps[values[i] & mask](3)))

static char *pages(size_t size)
{
    return memset(aligned_alloc(PAGE, (size + PAGE) / PAGE * PAGE), 1, size);
}

/* A ring of nodes in random order, by Sattolo's shuffle. */
static void **ring(size_t count, size_t stride)
{
    char *nodes = pages(count * stride);
    for (size_t i = 0; i < count; i++) {
        void **node = (void **)(nodes + i * stride);
        void **other = i ? (void **)(nodes + (size_t)random() % i * stride) : node;
        *node = i ? *other : NULL;
        *other = node;
    }
    return (void **)nodes;
}

#define CHASE(name, count, stride)                                                                 \
    BENCH(name, void **at = ring(count, stride), EACH(MANY) at = *at; cperf_keep(at))
CHASE(CachesNearSlow, 2048, LINE)
CHASE(CachesNearFast, 256, LINE)
CHASE(CachesFarSlow, 1 << 21, LINE)
CHASE(CachesFarFast, 256, LINE)
CHASE(CachesPagesSlow, 400, PAGE + LINE)
CHASE(CachesPagesFast, 400, LINE)

#define COLUMNS(name, rows, stride)                                                                \
    BENCH(name, char *matrix = pages((size_t)(rows) * (stride)),                                   \
          for (size_t column = 0; column < 256; column += 8) EACH(rows)                            \
              cperf_keep(matrix[i * (stride) + column]))
COLUMNS(CachesShortColumnSlow, 48, PAGE)
COLUMNS(CachesShortColumnFast, 48, PAGE + LINE)
COLUMNS(CachesLongColumnSlow, 1024, PAGE)
COLUMNS(CachesLongColumnFast, 1024, PAGE + LINE)

#define GATHER(name, size)                                                                         \
    BENCH(name, char *table = pages(size);                                                         \
          uint64_t x = 1,                                                                          \
          EACH(MANY) cperf_keep(table[((x += 0x9e3779b97f4a7c15) >> 24) * 0x2545f491 % (size)]))
GATHER(CachesGatherSlow, 1 << 22)
GATHER(CachesGatherFast, 1 << 14)

static volatile union {
    uint16_t halves[2];
    uint32_t whole;
} pair;

BENCH(
    ForwardingSlow, , EACH(COUNT) {
        pair.halves[0] = (uint16_t)values[i];
        cperf_keep(pair.whole);
    })
BENCH(
    ForwardingFast, , EACH(COUNT) {
        pair.whole = values[i];
        cperf_keep(pair.halves[0]);
    })

static _Atomic uint32_t counters[64];
BENCH(AtomicsAddSlow, , EACH(COUNT) atomic_fetch_add(&counters[values[i] % 64], 1))
BENCH(AtomicsAddFast, , EACH(COUNT) bins[values[i] % 64]++; cperf_keep(&bins[0]))
BENCH(AtomicsStoreSlow, , EACH(COUNT) atomic_store(&counters[0], values[i]))
BENCH(AtomicsStoreFast, ,
      EACH(COUNT) atomic_store_explicit(&counters[0], values[i], memory_order_release))

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
