/* Benchmarks whose profiles are known in advance. */
#define _GNU_SOURCE 1
#include <cperf.h>

#include <dlfcn.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

enum { ROUNDS = 20000 };

static inline __attribute__((always_inline)) uint64_t mix(uint64_t x)
{
    return (x ^ x >> 29) * 0x9e3779b97f4a7c15;
}

APART uint64_t work(uint64_t rounds)
{
    uint64_t x = cperf_opaque(rounds);
    while (rounds--)
        x = mix(x);
    return x;
}

/* What follows the call keeps it from becoming a jump. */
#define CALLER(name, rounds)                                                                       \
    APART void name(void)                                                                          \
    {                                                                                              \
        cperf_keep(work(rounds));                                                                  \
        cperf_keep(#name[0] + __LINE__);                                                           \
    }

CALLER(three_quarters, 3 * ROUNDS)
CALLER(one_quarter, ROUNDS)
CALLER(set_up, 500 * ROUNDS)
CALLER(while_paused, ROUNDS)
CALLER(briefly_paused, 40)
CALLER(while_timed, ROUNDS)

CPERF_BENCH(Split)
{
    set_up();
    CPERF_LOOP(b) {
        three_quarters();
        one_quarter();
    }
    set_up();
}

static inline void pause_half(cperf_bench *b)
{
    cperf_pause(b);
    while_paused();
    cperf_resume(b);
    while_timed();
    for (int i = 0; i < 50; i++) {
        cperf_pause(b);
        briefly_paused();
        cperf_resume(b);
    }
}

CPERF_BENCH(Paused)
{
    CPERF_LOOP(b) {
        pause_half(b);
    }
}

CPERF_BENCH_PARALLEL(PausedTogether)
{
    CPERF_LOOP(b) {
        pause_half(b);
    }
}

static void *on_thread(void *unused)
{
    cperf_keep(work(200 * ROUNDS));
    return unused;
}

CPERF_BENCH(Thread)
{
    CPERF_LOOP(b) {
        pthread_t thread;
        pthread_create(&thread, NULL, on_thread, NULL);
        pthread_join(thread, NULL);
    }
}

static void *on_short_thread(void *unused)
{
    return unused;
}

CPERF_BENCH(Spawn)
{
    CPERF_LOOP(b) {
        pthread_t thread;
        pthread_create(&thread, NULL, on_short_thread, NULL);
        pthread_join(thread, NULL);
        while_timed();
    }
}

APART void descend(int64_t depth)
{
    char room[1000];
    cperf_keep(&room);
    if (depth > 1)
        descend(depth - 1);
    else
        cperf_keep(work(ROUNDS));
    cperf_keep(&room);
}

CPERF_BENCH(Deep, "kb=12,200")
{
    int64_t depth = cperf_param_int(b, "kb");
    CPERF_LOOP(b) {
        descend(depth);
    }
}

static void on_signal(int number)
{
    cperf_keep(work(10 * ROUNDS) + (unsigned)number);
}

CPERF_BENCH(Signal)
{
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = on_signal}, NULL);
    CPERF_LOOP(b) {
        raise(SIGUSR1);
    }
}

CPERF_BENCH(Malloc)
{
    CPERF_LOOP(b) {
        void *block = malloc(5000);
        cperf_keep(block);
        free(block);
    }
}

CPERF_BENCH(Clock)
{
    CPERF_LOOP(b) {
        struct timespec now;
        clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    }
}

APART void touch(char *memory, size_t size)
{
    for (size_t i = 0; i < size; i += 4096)
        memory[i] = 1;
}

CPERF_BENCH(Faults)
{
    size_t size = 64 * 4096;
    CPERF_LOOP(b) {
        char *memory = mmap(NULL, size, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        touch(memory, size);
        munmap(memory, size);
        while_timed();
    }
}

CPERF_BENCH(Dlopen)
{
    const char *path = getenv("LIBRARY");
    if (!path)
        cperf_skip(b, "set LIBRARY");
    CPERF_LOOP(b) {
        void *library = dlopen(path, RTLD_NOW);
        uint64_t (*in_library)(uint64_t) = dlsym(library, "in_library");
        cperf_keep(in_library(100 * ROUNDS));
        dlclose(library);
    }
}

/* The middle of its frame is never touched. */
APART void with_unused_array(void)
{
    char unused[48 << 10];
    __asm__ volatile("" : : "r"(unused));
    cperf_keep(work(ROUNDS));
    cperf_keep(__LINE__);
}

APART void below_all_used_stack(void)
{
    char unused[1 << 20];
    __asm__ volatile("" : : "r"(unused));
    with_unused_array();
    cperf_keep(__LINE__);
}

CPERF_BENCH(Untouched)
{
    CPERF_LOOP(b) {
        below_all_used_stack();
    }
}

/* Runs on each CPU of the machine in turn, whichever it was given. */
CPERF_BENCH(Wanders)
{
    size_t turn = 0, cpus = (size_t)sysconf(_SC_NPROCESSORS_ONLN);
    CPERF_LOOP(b) {
        cpu_set_t one;
        CPU_ZERO(&one);
        CPU_SET(turn++ % cpus, &one);
        sched_setaffinity(0, sizeof one, &one);
        cperf_keep(work(50 * ROUNDS));
    }
}

CPERF_BENCH(Fails)
{
    CPERF_LOOP(b) {
        while_timed();
    }
    cperf_fail(b, "on purpose");
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
