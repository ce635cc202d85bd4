// timed gcc -O2 -DSEED=0x9e3779b97f4a7c15 | gcc -O2 -DSEED=0xd1b54a32d192ed03 | none;
/* Both probe a half-full hash table with random keys; only the seed differs. */
#include <cperf.h>
#include <stddef.h>
#include <stdint.h>

#define SLOTS 32768
#define PROBES 32768

static uint32_t next_key(uint64_t *x)
{
    *x ^= *x << 13, *x ^= *x >> 7, *x ^= *x << 17;
    return (uint32_t)(*x >> 32) | 1;
}

static size_t find_slot(const uint32_t *table, uint32_t key)
{
    size_t at = key * 2654435761u >> 17;
    while (table[at] && table[at] != key)
        at = (at + 1) % SLOTS;
    return at;
}

__attribute__((noinline)) size_t count_present(const uint32_t *table, const uint32_t *keys,
                                               size_t n)
{
    size_t found = 0;
    for (size_t i = 0; i < n; i++)
        found += table[find_slot(table, keys[i])] != 0;
    return found;
}

CPERF_BENCH(Case)
{
    static uint32_t table[SLOTS], keys[PROBES];
    uint64_t x = SEED;
    for (size_t i = 0; i < PROBES; i++) {
        keys[i] = next_key(&x);
        if (next_key(&x) & 2)
            table[find_slot(table, keys[i])] = keys[i];
    }
    CPERF_LOOP(b) {
        cperf_keep(count_present(table, keys, cperf_opaque((size_t)PROBES)));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
