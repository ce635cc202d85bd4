/* The harness's own costs. google.cc and overhead_test.go do the same in their harnesses. */
#include <cperf.h>

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

CPERF_BENCH(Empty)
{
    CPERF_LOOP(b) {
    }
}

CPERF_BENCH(Pause)
{
    CPERF_LOOP(b) {
        cperf_pause(b);
        cperf_resume(b);
    }
}

static void *(*libc_malloc)(size_t);
static void (*libc_free)(void *);

/* What a call through the PLT does in a program without hooks: one indirect jump. */
__attribute__((noinline)) static void *plt_malloc(size_t size)
{
    return libc_malloc(size);
}

__attribute__((noinline)) static void plt_free(void *memory)
{
    libc_free(memory);
}

static inline void pairs(cperf_bench *b, void *(*allocate)(size_t), void (*release)(void *))
{
    CPERF_LOOP(b) {
        void *memory = allocate(64);
        cperf_keep(memory);
        release(memory);
    }
}

CPERF_BENCH(Malloc, "hooks=off,on")
{
    libc_malloc = dlsym(RTLD_NEXT, "malloc");
    libc_free = dlsym(RTLD_NEXT, "free");
    if (strcmp(cperf_param(b, "hooks"), "on") == 0)
        pairs(b, malloc, free);
    else
        pairs(b, plt_malloc, plt_free);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
