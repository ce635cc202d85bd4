// timed gcc -O2 | gcc -O2 -DRELEASE | page-faults new touch;
#include "case.h"

#include <sys/mman.h>

enum { PAGE = 4096, BYTES = 64 * PAGE };

static _Alignas(PAGE) char pages[BYTES];

NOINLINE void touch(char *memory, size_t size)
{
    for (size_t at = 0; at < size; at += PAGE)
        memory[at] = 1;
#ifdef RELEASE
    madvise(memory, size, MADV_DONTNEED);
#endif
}

CASE(, touch(pages, cperf_opaque((size_t)BYTES)))
