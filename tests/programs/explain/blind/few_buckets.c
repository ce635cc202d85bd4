// timed gcc -O2 -DBUCKETS=256 | gcc -O2 -DBUCKETS=8 | more-work new find_key;
/* New has fewer buckets, so each search walks a far longer chain. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct item {
    struct item *next;
    uint32_t key;
};

__attribute__((noinline)) const struct item *find_key(const struct item *at, uint32_t key)
{
    while (at && at->key != key)
        at = at->next;
    return at;
}

CPERF_BENCH(Case)
{
    static struct item items[512], *heads[BUCKETS];
    for (uint32_t i = 0; i < 512; i++) {
        items[i] = (struct item){heads[i % BUCKETS], i};
        heads[i % BUCKETS] = &items[i];
    }
    CPERF_LOOP(b) {
        for (uint32_t key = 512; key < 1024; key++)
            cperf_keep(find_key(heads[key % BUCKETS], key));
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
