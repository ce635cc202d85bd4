/* Allocations that fail, and blocks that end in C23's sized frees. */
#include <cperf.h>

#include <malloc.h>
#include <stdlib.h>
#include <sys/resource.h>

void free_sized(void *ptr, size_t size);
void free_aligned_sized(void *ptr, size_t alignment, size_t size);

static void *kept(void *memory)
{
    static void *volatile last;
    last = memory;
    return last;
}

CPERF_BENCH(Failing)
{
    void *small = kept(malloc(8)), *aligned;
    setrlimit(RLIMIT_DATA, &(struct rlimit){1, RLIM_INFINITY});
    /* glibc keeps freed blocks for requests of just their size. */
    for (size_t size = 4096; size >= 16; size -= 16)
        while (kept(malloc(size)))
            continue;
    CPERF_LOOP(b) {
        if (kept(malloc(100)) || kept(calloc(10, 100)) || kept(realloc(small, 5000)) ||
            kept(memalign(64, 100)) || kept(aligned_alloc(64, 128)) || kept(valloc(100)) ||
            posix_memalign(&aligned, 64, 100) == 0 || posix_memalign(&aligned, 3, 8) == 0)
            cperf_fail(b, "got memory past the limit");
    }
    setrlimit(RLIMIT_DATA, &(struct rlimit){RLIM_INFINITY, RLIM_INFINITY});
}

CPERF_BENCH(Sized)
{
    CPERF_LOOP(b) {
        free_sized(kept(malloc(24)), 24);
        free_aligned_sized(kept(aligned_alloc(64, 128)), 64, 128);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
