/*
 * With NEW=1 the code moves by 16 bytes and stays the same. But each benchmark gets other data,
 * through a table, and really is slower.
 */
#include <cperf.h>

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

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

static void chase(cperf_bench *b, long nodes, long bytes_apart, long shuffled)
{
    size_t apart = (size_t)bytes_apart / sizeof(size_t), at = 0;
    size_t *next = calloc((size_t)nodes * apart, sizeof *next);
    for (size_t i = 1; i < (size_t)nodes; i++) {
        size_t other = (shuffled ? (size_t)random() % i : i - 1) * apart;
        next[i * apart] = next[other];
        next[other] = i * apart;
    }
    CPERF_LOOP(b) {
        for (int step = 0; step < 100; step++)
            at = next[at];
        cperf_keep(at);
    }
    free(next);
}

CPERF_BENCH(Misses)
{
    chase(b, setting(LINES), 64, 1);
}

/* As many misses, but no prefetcher hides them. */
CPERF_BENCH(Order)
{
    chase(b, 1 << 16, 64, setting(MORE));
}

/* As many lines, each on a page of its own. */
CPERF_BENCH(Pages)
{
    chase(b, 300, 64 + 4096 * setting(MORE), 0);
}

/* Each addition waits for the one before. */
CPERF_BENCH(Collides)
{
    static unsigned char keys[1024];
    static double sums[32];
    for (size_t i = 0; i < sizeof keys; i++)
        keys[i] = setting(MORE) ? 0 : i % 32;
    CPERF_LOOP(b) {
        for (size_t i = 0; i < sizeof keys; i++)
            sums[keys[i]]++;
        cperf_keep(&sums[0]);
    }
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

CPERF_BENCH(Reads)
{
    static char bytes[4 * 16384];
    int zeros = open("/dev/zero", O_RDONLY);
    CPERF_LOOP(b) {
        cperf_keep(read(zeros, bytes, 4 * (size_t)setting(BYTES)));
    }
    close(zeros);
}

/* Most CPUs take longer for a longer quotient. */
CPERF_BENCH(Quotients)
{
    uint64_t dividend = setting(MORE) ? UINT64_MAX : 100, x = 0;
    CPERF_LOOP(b) {
        for (int i = 0; i < 100; i++)
            x = (dividend - (x & 1)) / cperf_opaque((uint64_t)3);
        cperf_keep(x);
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
