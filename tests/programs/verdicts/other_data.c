/*
 * With NEW=1 the code moves by 16 bytes and stays the same. But each benchmark gets other data,
 * through a table, and really is slower.
 */
#include <cperf.h>

#include <stdlib.h>

#ifndef NEW
#define NEW 0
#endif
#define TEXT(x) #x
#define SKIP(n) __asm__(".text\n.skip 64 + 16 * " TEXT(n) ", 0xcc\n")
SKIP(NEW);

enum { TRIPS, LINES, BYTES, MORE };
static const long table[] = {
    [TRIPS] = NEW ? 2000 : 1000,
    [LINES] = NEW ? 1 << 17 : 1 << 6,
    [BYTES] = NEW ? 16384 : 1024,
    [MORE] = NEW,
};

static long setting(int which)
{
    return cperf_opaque(&table[0])[which];
}

__attribute__((noinline)) static void chain(long length)
{
    uint64_t x = 3;
    for (long i = 0; i < length; i++)
        x = cperf_opaque(x * x);
}

CPERF_BENCH(Trips)
{
    CPERF_LOOP(b) {
        chain(setting(TRIPS));
    }
}

CPERF_BENCH(Misses)
{
    enum { WORDS_A_LINE = 8 };
    size_t lines = (size_t)setting(LINES), at = 0;
    size_t *next = calloc(lines * WORDS_A_LINE, sizeof *next);
    for (size_t i = 1; i < lines; i++) {
        size_t other = (size_t)random() % i * WORDS_A_LINE;
        next[i * WORDS_A_LINE] = next[other];
        next[other] = i * WORDS_A_LINE;
    }
    CPERF_LOOP(b) {
        for (int step = 0; step < 100; step++)
            at = next[at];
        cperf_keep(at);
    }
    free(next);
}

/* One instruction, however many bytes. */
CPERF_BENCH(Fill)
{
    static char bytes[16384];
    CPERF_LOOP(b) {
        char *to = bytes;
        long count = setting(BYTES);
        __asm__ volatile("rep stosb" : "+D"(to), "+c"(count) : "a"(0) : "memory");
    }
}

CPERF_BENCH(Allocates)
{
    CPERF_LOOP(b) {
        void *memory = malloc(32 + 16 * (size_t)setting(MORE));
        cperf_keep(memory);
        free(memory);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
