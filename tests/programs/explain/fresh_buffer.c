// timed gcc -O2 | gcc -O2 -DFRESH | page-faults new fill;
#include "case.h"

#include <sys/mman.h>

enum { BYTES = 1 << 20 };

NOINLINE void fill(uint64_t *words, size_t n)
{
    for (size_t i = 0; i < n; i++)
        words[i] = i;
}

static uint64_t *map(void)
{
    return mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

#ifdef FRESH
CASE(, uint64_t *words = map(); fill(words, cperf_opaque(BYTES / 8)); munmap(words, BYTES))
#else
CASE(uint64_t *words = map(), fill(words, cperf_opaque(BYTES / 8)))
#endif
