/* Benchmarks whose counts follow from their source, on x86-64 and on aarch64. */
#include <cperf.h>

#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define NOPS(count) __asm__ volatile(".rept " #count "; nop; .endr")

enum { PAGE = 4096, PAGES = 16 };

/* A million instructions, and about 2,000 more for the loop. */
static void million(void)
{
    for (int i = 0; i < 1000; i++)
        NOPS(1000);
}

CPERF_BENCH(Nops100)
{
    CPERF_LOOP(b) {
        NOPS(100);
    }
}

CPERF_BENCH(Nops1100)
{
    million();
    CPERF_LOOP(b) {
        NOPS(1100);
    }
    million();
}

CPERF_BENCH(Paused)
{
    CPERF_LOOP(b) {
        NOPS(100);
        cperf_pause(b);
        million();
        cperf_resume(b);
    }
}

CPERF_BENCH(PausedOften)
{
    CPERF_LOOP(b) {
#pragma GCC unroll 10
        for (int i = 0; i < 10; i++) {
            NOPS(100);
            cperf_pause(b);
            cperf_resume(b);
        }
    }
}

static sem_t asked, answered;

static void *serve(void *unused)
{
    while (sem_wait(&asked) == 0) {
        million();
        sem_post(&answered);
    }
    return unused;
}

CPERF_BENCH(ThreadFromSetUp)
{
    pthread_t thread;
    sem_init(&asked, 0, 0);
    sem_init(&answered, 0, 0);
    pthread_create(&thread, NULL, serve, NULL);
    CPERF_LOOP(b) {
        sem_post(&asked);
        sem_wait(&answered);
    }
}

static void *work_once(void *unused)
{
    million();
    return unused;
}

CPERF_BENCH(ThreadEachTime)
{
    CPERF_LOOP(b) {
        pthread_t thread;
        pthread_create(&thread, NULL, work_once, NULL);
        pthread_join(thread, NULL);
    }
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void *churn(void *unused)
{
    for (pthread_t thread; pthread_create(&thread, NULL, do_nothing, NULL) == 0;)
        pthread_join(thread, NULL);
    return unused;
}

/* Crosses edges while threads start and end, and says each time that it is set up. */
CPERF_BENCH(Churn)
{
    pthread_t thread;
    fputs("set up\n", stderr);
    pthread_create(&thread, NULL, churn, NULL);
    CPERF_LOOP(b) {
        cperf_pause(b);
        cperf_resume(b);
    }
}

static void touch_new_pages(void)
{
    char *pages = mmap(NULL, PAGES * PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (int i = 0; i < PAGES; i++)
        pages[i * PAGE] = 1;
    munmap(pages, PAGES * PAGE);
}

CPERF_BENCH_PARALLEL(Parallel, "pause=0,1")
{
    int64_t pauses = cperf_param_int(b, "pause");
    CPERF_LOOP(b) {
        million();
        touch_new_pages();
        if (pauses) {
            cperf_pause(b);
            touch_new_pages();
            cperf_resume(b);
        }
    }
}

/* 16 page faults and a sleep, and as much again while paused. */
CPERF_BENCH(FaultsAndSleeps)
{
    touch_new_pages();
    usleep(1);
    CPERF_LOOP(b) {
        touch_new_pages();
        usleep(2000);
        cperf_pause(b);
        touch_new_pages();
        usleep(100);
        cperf_resume(b);
    }
}

#ifdef __x86_64__
/* A multiplication has a latency of three cycles. */
CPERF_BENCH(Imul1000)
{
    uint64_t x = 3;
    CPERF_LOOP(b) {
        __asm__ volatile(".rept 1000; imul %0, %0; .endr" : "+r"(x) : : "cc");
    }
}
#endif

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
