/* cperf.h as it is meant to be used. Metrics carry what each benchmark saw. */
#include <cperf.h>

#include <sched.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

CPERF_BENCH(Zeta, "n=1,0x10", "word = plain, two words")
{
    uint64_t ran = 0;
    cperf_set_bytes(b, 1000);
    CPERF_LOOP(b) {
        if (++ran % 2)
            continue;
        cperf_keep(getppid());
    }
    cperf_metric(b, (double)cperf_param_int(b, "n"), "n");
    cperf_metric(b, (double)strcspn(cperf_param(b, "word"), " "), "letters");
    cperf_metric(b, -1, "ran");
    cperf_metric(b, (double)ran, "ran");
    cperf_metric(b, (double)(cperf_iterations(b) - ran), "miscounted");
}

CPERF_BENCH(Empty)
{
    CPERF_LOOP(b) {
    }
}

CPERF_BENCH(Sleeps, "part=timed,paused")
{
    int paused = strcmp(cperf_param(b, "part"), "paused") == 0;
    CPERF_LOOP(b) {
        if (paused)
            cperf_pause(b);
        usleep(1000);
        if (paused)
            cperf_resume(b);
    }
}

CPERF_BENCH_PARALLEL(Threads)
{
    static atomic_ullong total, present, numbers;
    numbers |= 1ULL << cperf_thread(b);
    int first = 1;
    CPERF_LOOP(b) {
        total++;
        present += first;
        first = 0;
        while (present < (unsigned)cperf_threads(b))
            sched_yield();
    }
    cperf_metric(b, (double)total, "total");
    cperf_metric(b, (double)cperf_iterations(b), "iterations");
    cperf_metric(b, (double)numbers, "numbers");
}

static void registered(cperf_bench *b)
{
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    CPERF_LOOP(b) {
        cperf_keep(getppid());
    }
    cperf_metric(b, *(int *)cperf_arg(b), "arg");
    cperf_metric(b, CPU_COUNT(&cpus), "cpus");
    cperf_metric(b, (double)cperf_param_int(b, "k"), "k");
}

int main(int argc, char **argv)
{
    static int args[] = {11, 22, 33};
    cperf_register("Added/k=5", registered, &args[0]);
    cperf_register("BenchmarkAdded/k=5", registered, &args[1]);
    cperf_register("Added/a\tb\u00a0c\001/k=-6", registered, &args[2]);
    return cperf_main(argc, argv);
}
