// timed clang -O2 | clang -O2 -DCHURNED | cache-misses new scan_lru;
/* New's 8 MiB LRU list is linked in random order, so each step misses the caches; old's is in
 * address order. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>

#define N 131072

struct entry {
    struct entry *next;
    uint64_t expires;
    char key[48];
};

__attribute__((noinline)) struct entry *scan_lru(struct entry *e, int steps, uint64_t now,
                                                 int *expired)
{
    int count = 0;
    for (; steps; steps--, e = e->next)
        count += e->expires < now;
    *expired = count;
    return e;
}

CPERF_BENCH(Case)
{
    struct entry *pool = aligned_alloc(64, N * sizeof *pool), *hand = pool;
    static uint32_t order[N];
    int expired;
    for (uint32_t i = 0; i < N; i++)
        order[i] = i;
#ifdef CHURNED
    for (uint32_t i = N - 1; i; i--) {
        uint32_t j = (uint32_t)rand() % (i + 1), t = order[i];
        order[i] = order[j];
        order[j] = t;
    }
#endif
    for (uint32_t i = 0; i < N; i++)
        pool[order[i]] = (struct entry){&pool[order[(i + 1) % N]], i % 1000, "key"};
    CPERF_LOOP(b) {
        hand = scan_lru(hand, cperf_opaque(3072), 500, &expired);
        cperf_keep(expired);
    }
    free(pool);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
