/* Allocations whose totals can be worked out by hand. */
#include <cperf.h>

#include <malloc.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void use(void *memory)
{
    cperf_keep(memory);
    free(memory);
}

CPERF_BENCH(Nothing)
{
    void *before = malloc(1000);
    CPERF_LOOP(b) {
        cperf_keep(before);
    }
    use(before);
    use(malloc(1000));
}

CPERF_BENCH(Three)
{
    CPERF_LOOP(b) {
        for (int i = 0; i < 3; i++)
            use(malloc(100));
    }
}

CPERF_BENCH(EverySecond)
{
    unsigned turn = 0;
    CPERF_LOOP(b) {
        if (turn++ % 2)
            use(malloc(10));
    }
}

/* 1 + 2 + 4 + ... + 128 bytes. */
CPERF_BENCH(Forms)
{
    CPERF_LOOP(b) {
        void *memory = malloc(1);
        cperf_keep(memory);
        use(realloc(cperf_opaque(memory), 2)); /* NOLINT: the opaque copy hides the pointer */
        use(calloc(2, 2));                     /* NOLINT */
        use(strdup(cperf_opaque("1234567")));
        use(reallocarray(NULL, 4, 4));
        use(aligned_alloc(32, 32));
        use(memalign(64, 64));
        if (posix_memalign(&memory, 64, 128) == 0)
            use(memory);
    }
}

/* Only the last two succeed. */
CPERF_BENCH(Large)
{
    size_t too_much = cperf_opaque((size_t)1 << 60), much = cperf_opaque((size_t)2 << 20);
    CPERF_LOOP(b) {
        void *memory;
        use(malloc(too_much));
        use(calloc(too_much + 1, 16));
        use(realloc(NULL, too_much));
        use(aligned_alloc(64, too_much));
        use(memalign(64, too_much));
        if (posix_memalign(&memory, 64, too_much) == 0)
            use(memory);
        if (posix_memalign(&memory, 64, much) == 0)
            use(memory);
        use(malloc(much));
    }
}

CPERF_BENCH_PARALLEL(Paused)
{
    CPERF_LOOP(b) {
        use(malloc(8));
        cperf_pause(b);
        use(malloc(1000));
        cperf_resume(b);
    }
}

static void *allocate_a_million(void *unused)
{
    use(malloc(1000000));
    return unused;
}

CPERF_BENCH(ShortThreads)
{
    CPERF_LOOP(b) {
        pthread_t thread;
        pthread_create(&thread, NULL, allocate_a_million, NULL);
        pthread_join(thread, NULL);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
