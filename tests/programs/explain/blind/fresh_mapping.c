// timed gcc -O2 | gcc -O2 -DNEW | page-faults new fill_pages;
/* New gives its pages back before each op, and faults them in again. */
#include <cperf.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

__attribute__((noinline)) void fill_pages(char *memory, size_t size)
{
    for (size_t at = 0; at < size; at += 4096)
        memory[at] = 1;
}

CPERF_BENCH(Case)
{
    size_t size = 1 << 20;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CPERF_LOOP(b) {
#ifdef NEW
        madvise(memory, size, MADV_DONTNEED);
#endif
        fill_pages(memory, cperf_opaque(size));
        cperf_keep(memory);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
