// timed gcc -O2 | gcc -O2 -DNEW | more-work new find_slot;
/* New hashes aligned keys by their low bits, so probes are long. */
#include <cperf.h>
#include <stdint.h>

enum { SLOTS = 1024, KEYS = 400 };
static uint64_t slots[SLOTS];

__attribute__((noinline)) unsigned hash_key(uint64_t key)
{
#ifdef NEW
    return (unsigned)key;
#else
    return (unsigned)(key * 0x9e3779b97f4a7c15 >> 40);
#endif
}

__attribute__((noinline)) unsigned find_slot(uint64_t key)
{
    unsigned at = hash_key(key) % SLOTS;
    while (slots[at] && slots[at] != key)
        at = (at + 1) % SLOTS;
    return at;
}

CPERF_BENCH(Case)
{
    for (uint64_t i = 1; i <= KEYS; i++)
        slots[find_slot(i * 128)] = i * 128;
    CPERF_LOOP(b) {
        for (uint64_t i = 1; i <= KEYS; i++)
            cperf_keep(find_slot(i * 128));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
