/* Bodies whose use of the heap and the stack is known. */
#include <cperf.h>

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define OWN_FRAME __attribute__((noinline))

static OWN_FRAME void *take(size_t size)
{
    void *block = malloc(size);
    cperf_keep(block);
    return block;
}

static OWN_FRAME void small_site(void)
{
    for (int i = 0; i < cperf_opaque(3); i++)
        free(take(100));
}

static OWN_FRAME void large_site(void)
{
    free(take(50000));
}

static OWN_FRAME void use_stack(size_t size)
{
    char frame[size];
    memset(frame, 0, size);
    cperf_keep(&frame[0]);
}

CPERF_BENCH(Sites)
{
    void *set_up = take(1 << 20);
    CPERF_LOOP(b) {
        small_site();
        large_site();
    }
    free(set_up);
}

/* As many bytes in small blocks as in a few that are larger than the sampling rate. */
CPERF_BENCH(Mixed)
{
    unsigned turn = 0;
    CPERF_LOOP(b) {
        free(take(512));
        if (++turn % 4096 == 0)
            free(take(2 << 20));
    }
}

CPERF_BENCH(Leaks)
{
    static void *volatile last;
    CPERF_LOOP(b) {
        last = take(64);
    }
    cperf_keep(last);
}

CPERF_BENCH(Holds)
{
    void *list = NULL;
    CPERF_LOOP(b) {
        void **node = take(16);
        *node = list;
        list = node;
    }
    for (void *next; list; list = next) {
        next = *(void **)list;
        free(list);
    }
}

CPERF_BENCH(Grows)
{
    char *text = NULL;
    size_t size = 0;
    CPERF_LOOP(b) {
        text = realloc(text, size += 10);
        cperf_keep(text);
    }
    free(text);
}

CPERF_BENCH(Paused)
{
    CPERF_LOOP(b) {
        void *timed = take(200);
        cperf_pause(b);
        free(timed);
        free(take(1 << 20));
        use_stack(500000);
        cperf_resume(b);
    }
}

CPERF_BENCH(Stack, "size=1000,101000")
{
    size_t size = (size_t)cperf_param_int(b, "size");
    use_stack(500000);
    CPERF_LOOP(b) {
        use_stack(size);
    }
}

static void *helper_thread(void *unused)
{
    large_site();
    return unused;
}

CPERF_BENCH(OtherThread)
{
    CPERF_LOOP(b) {
        pthread_t thread;
        pthread_create(&thread, NULL, helper_thread, NULL);
        pthread_join(thread, NULL);
    }
}

CPERF_BENCH_PARALLEL(Parallel)
{
    CPERF_LOOP(b) {
        small_site();
        use_stack(20000);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
