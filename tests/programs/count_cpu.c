/* Benchmarks whose count depends on the CPU, on time, or on how many ops are counted. */
#include <cperf.h>

#include <cpuid.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

static int has_sha(void)
{
    unsigned eax, ebx = 0, ecx, edx;
    __get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx);
    return (ebx & bit_SHA) != 0;
}

static __attribute__((noinline)) void short_path(void)
{
    __asm__ volatile(".rept 500\n nop\n .endr");
}

static __attribute__((noinline)) void long_path(void)
{
    __asm__ volatile(".rept 2000\n nop\n .endr");
}

static __attribute__((noinline)) void one_step(void)
{
    __asm__ volatile("nop");
}

/* Two instructions a trip. */
static inline void spin(unsigned long trips)
{
    __asm__ volatile("1: dec %0\n jnz 1b" : "+r"(trips) : : "cc");
}

CPERF_BENCH(Dispatch)
{
    void (*path)(void) = has_sha() ? short_path : long_path;
    CPERF_LOOP(b) {
        path();
    }
}

CPERF_BENCH(Avx512)
{
    if (!__builtin_cpu_supports("avx512f"))
        cperf_skip(b, "no AVX-512");
    CPERF_LOOP(b) {
        __asm__ volatile(".rept 10\n vpxorq %zmm0, %zmm0, %zmm0\n .endr");
    }
}

CPERF_BENCH(Clock)
{
    struct timespec now;
    CPERF_LOOP(b) {
        clock_gettime(CLOCK_MONOTONIC, &now);
    }
}

/* One op in `period` does the work of twice as many as that. */
CPERF_BENCH(Flush, "period=100,200000")
{
    unsigned long period = (unsigned long)cperf_param_int(b, "period"), turn = 0;
    CPERF_LOOP(b) {
        spin(500);
        if (++turn == period) {
            turn = 0;
            spin(1000 * period);
        }
    }
}

/* Op i has i trips. Each process says how many ops it ran. */
CPERF_BENCH(Growing)
{
    unsigned long ops = 0;
    CPERF_LOOP(b) {
        spin(++ops);
    }
    FILE *log = fopen(getenv("OPS_LOG"), "a");
    fprintf(log, "%lu\n", ops);
    fclose(log);
}

static atomic_bool finished;

static void *wait_busily(void *unused)
{
    while (!finished)
        continue;
    return unused;
}

CPERF_BENCH(Spinning)
{
    pthread_t thread;
    pthread_create(&thread, NULL, wait_busily, NULL);
    CPERF_LOOP(b) {
        usleep(100);
    }
    finished = 1;
    pthread_join(thread, NULL);
}

CPERF_BENCH(OwnSegment)
{
    CPERF_LOOP(b) {
        __asm__ volatile("mov %%gs, %%eax\n mov %%eax, %%gs" : : : "eax");
    }
}

/* About two seconds of calls and returns, which a tracer would slow most. */
CPERF_BENCH(LongSetUp)
{
    for (long i = 0; i < 1000000000; i++)
        one_step();
    CPERF_LOOP(b) {
        long_path();
    }
}

CPERF_BENCH(Plain)
{
    CPERF_LOOP(b) {
        long_path();
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
