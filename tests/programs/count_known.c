/* Bodies whose instructions can be counted from the source. */
#include <cperf.h>

#include <pthread.h>
#include <stdlib.h>

#define NOPS(count) __asm__ volatile(".rept " #count "\n nop\n .endr")

static char block[65536];

/* Three instructions, and any that the compiler needs for the operands. */
static inline void fill_block(void)
{
    __asm__ volatile("mov %0, %%rdi\n mov $65536, %%ecx\n rep stosb"
                     :
                     : "r"(block), "a"(0)
                     : "rdi", "rcx", "memory");
}

/* Two instructions a trip. */
static inline void spin(unsigned trips)
{
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(trips) : : "cc");
}

static __attribute__((noinline)) void shared_fill(void)
{
    fill_block();
}

static __attribute__((noinline)) void leaf(void)
{
    NOPS(5);
}

CPERF_BENCH(Nops100)
{
    CPERF_LOOP(b) {
        NOPS(100);
    }
}

CPERF_BENCH(Nops1100)
{
    spin(1000000);
    CPERF_LOOP(b) {
        NOPS(1100);
    }
    spin(1000000);
}

CPERF_BENCH(Rep)
{
    CPERF_LOOP(b) {
        fill_block();
    }
}

CPERF_BENCH(RepAlsoPaused)
{
    CPERF_LOOP(b) {
        cperf_pause(b);
        shared_fill();
        cperf_resume(b);
        shared_fill();
    }
}

CPERF_BENCH(Paused)
{
    CPERF_LOOP(b) {
        cperf_pause(b);
        spin(500000);
        cperf_resume(b);
        NOPS(100);
    }
}

CPERF_BENCH(Calls)
{
    CPERF_LOOP(b) {
        leaf();
        leaf();
        spin(10);
    }
}

static void *spin_aside(void *unused)
{
    spin(50000);
    return unused;
}

CPERF_BENCH(OtherThread)
{
    CPERF_LOOP(b) {
        pthread_t thread;
        pthread_create(&thread, NULL, spin_aside, NULL);
        pthread_join(thread, NULL);
    }
}

CPERF_BENCH(AsideWhilePaused)
{
    CPERF_LOOP(b) {
        pthread_t thread;
        NOPS(50);
        cperf_pause(b);
        pthread_create(&thread, NULL, spin_aside, NULL);
        pthread_join(thread, NULL);
        cperf_resume(b);
        NOPS(50);
    }
}

CPERF_BENCH_PARALLEL(Parallel)
{
    CPERF_LOOP(b) {
        NOPS(100);
    }
}

/* Each line of 16 MiB, twice the modelled last-level cache, misses every time. */
CPERF_BENCH(Stream)
{
    enum { SIZE = 16 << 20, LINE = 64 };
    volatile char *data = calloc(SIZE, 1);
    CPERF_LOOP(b) {
        for (size_t i = 0; i < SIZE; i += LINE)
            data[i] = 1;
    }
    free((char *)data);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
