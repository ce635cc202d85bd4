/* Benchmarks whose counts are known. They are in assembly, so that no compiler changes them. */
#include "runner/probe/known_loops/answers.h"

#include <cperf.h>
#include <emmintrin.h>
#include <sys/mman.h>

#define APART __attribute__((noinline))

static inline void counted_work(void)
{
    static char bytes[4096];
    __asm__ volatile("mov %[trips], %%ecx\n"
                     "1: add %%ecx, %%r8d; xor %%ecx, %%r9d; nop; dec %%ecx; jnz 1b\n"
                     "mov %[size], %%ecx; lea %[bytes], %%rdi; rep stosb"
                     : [bytes] "=m"(bytes)
                     : [trips] "i"(COUNTED_TRIPS), [size] "i"(sizeof bytes)
                     : "rcx", "rdi", "r8", "r9", "cc");
}

static inline uint32_t multiply(uint32_t x)
{
    __asm__ volatile(".rept %c1; imul %0, %0; .endr" : "+r"(x) : "i"(MULTIPLICATIONS) : "cc");
    return x;
}

CPERF_BENCH(Counted)
{
    CPERF_LOOP(b) {
        counted_work();
    }
}

CPERF_BENCH(Paused)
{
    CPERF_LOOP(b) {
        counted_work();
        cperf_pause(b);
        multiply(3);
        cperf_resume(b);
    }
}

/* Its count depends on the data, and is known only to the tracer. */
CPERF_BENCH(Collatz)
{
    CPERF_LOOP(b) {
        for (uint64_t start = 1; start < 200; start++)
            for (uint64_t n = cperf_opaque(start); n > 1; cperf_keep(n))
                n = n % 2 ? 3 * n + 1 : n / 2;
    }
}

CPERF_BENCH(Multiply)
{
    uint32_t x = 3;
    CPERF_LOOP(b) {
        x = multiply(x);
    }
}

/* Branches on the top bit of a random number, which a mask of 0 makes the same every time. */
static void branch(cperf_bench *b, uint64_t mask)
{
    uint64_t state = 1, factor = UINT64_C(6364136223846793005);
    CPERF_LOOP(b) {
        __asm__ volatile("mov %[trips], %%ecx\n"
                         "1: imul %[factor], %[state]; inc %[state]\n"
                         "test %[mask], %[state]; jz 2f; nop\n"
                         "2: dec %%ecx; jnz 1b"
                         : [state] "+r"(state)
                         : [factor] "r"(factor), [mask] "r"(mask), [trips] "i"(BRANCHES)
                         : "rcx", "cc");
    }
}

CPERF_BENCH(RandomBranch)
{
    branch(b, UINT64_C(1) << 63);
}

CPERF_BENCH(SteadyBranch)
{
    branch(b, 0);
}

/* Intel fetches lines in pairs, so only one of each pair is used. */
enum { STRIDE = 128, COLD_LINES = 1 << 19, WARM_LINES = 1 << 5 };

/*
 * Loads each line once in a random order, each load waiting for the last. The lines start in no
 * cache, so that the answer does not depend on the size of the caches.
 */
static void load(cperf_bench *b, uint64_t lines)
{
    char *memory = mmap(NULL, lines * STRIDE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    if (memory == MAP_FAILED)
        cperf_fail(b, "cannot map memory");
    for (uint64_t line = 0; line < lines; line++)
        _mm_clflush(memory + line * STRIDE);
    uint64_t line = 0;
    CPERF_LOOP(b) {
        for (int i = 0; i < LOADS; i++)
            line = (line * 1664525 + 1013904223 + *(volatile uint64_t *)(memory + line * STRIDE)) &
                   (lines - 1);
    }
    munmap(memory, lines * STRIDE);
}

CPERF_BENCH(ColdLoads)
{
    load(b, COLD_LINES);
}

CPERF_BENCH(WarmLoads)
{
    load(b, WARM_LINES);
}

/* Each jump ends a fetch, and together they outgrow the instruction cache. */
CPERF_BENCH(Jumps)
{
    CPERF_LOOP(b) {
        __asm__ volatile(".rept 2048; jmp 1f; .p2align 6; 1:; .endr");
    }
}

CPERF_BENCH(Nops)
{
    CPERF_LOOP(b) {
        __asm__ volatile(".rept 240; nopl 0(%rax); .endr");
    }
}

APART void tree_leaf(int rounds)
{
    for (uint32_t x = 3; rounds > 0; rounds--)
        x = multiply(x);
}

/* What follows each call keeps it from becoming a jump. */
APART void tree_heavy(void)
{
    tree_leaf(cperf_opaque(75));
    cperf_keep(__LINE__);
}

APART void tree_light(void)
{
    tree_leaf(cperf_opaque(25));
    cperf_keep(__LINE__);
}

CPERF_BENCH(Tree)
{
    CPERF_LOOP(b) {
        tree_heavy();
        tree_light();
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
