/* Every way for a benchmark to go wrong, between two that pass. */
#include <cperf.h>

#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void pass(cperf_bench *b)
{
    CPERF_LOOP(b) {
        cperf_keep(getppid());
    }
}

static int is(cperf_bench *b, const char *how)
{
    return strcmp(cperf_param(b, "how"), how) == 0;
}

CPERF_BENCH(First)
{
    pass(b);
}

CPERF_BENCH(Body, "how=segfault,abort,exit,exit0,break,return,pause_twice,resume_alone,ends_paused,"
                  "fail")
{
    CPERF_LOOP(b) {
        if (is(b, "segfault"))
            raise(SIGSEGV);
        if (is(b, "abort"))
            abort();
        if (is(b, "exit") || is(b, "exit0"))
            exit(is(b, "exit") ? 7 : 0);
        if (is(b, "break"))
            break;
        if (is(b, "return"))
            return;
        if (is(b, "fail"))
            cperf_fail(b, "sum is %d\nBenchmarkForged 1 1 ns/op", 41);
        if (is(b, "resume_alone"))
            cperf_resume(b);
        cperf_pause(b);
        if (is(b, "pause_twice"))
            cperf_pause(b);
    }
}

static void crash(void)
{
    abort();
}

CPERF_BENCH(Around, "how=no_loop,two_loops,pause_before,resume_after,no_param,bad_int,bad_unit,nan,"
                    "wide_blank,closes_all,crash_at_exit")
{
    if (is(b, "no_loop"))
        return;
    if (is(b, "pause_before"))
        cperf_pause(b);
    if (is(b, "wide_blank"))
        cperf_metric(b, 1, "two\u00a0words");
    for (int fd = 3; is(b, "closes_all") && fd < 100; fd++)
        close(fd);
    if (is(b, "no_param"))
        cperf_param(b, "size");
    if (is(b, "bad_int"))
        cperf_param_int(b, "how");
    pass(b);
    if (is(b, "two_loops"))
        pass(b);
    if (is(b, "resume_after"))
        cperf_resume(b);
    if (is(b, "crash_at_exit"))
        atexit(crash);
    cperf_metric(b, is(b, "nan") ? NAN : 1, is(b, "bad_unit") ? "two words" : "things");
}

CPERF_BENCH_PARALLEL(OneThread, "how=fails,returns")
{
    if (cperf_thread(b) == cperf_threads(b) - 1 && is(b, "returns"))
        return;
    CPERF_LOOP(b) {
        if (cperf_thread(b) == cperf_threads(b) - 1)
            cperf_fail(b, "the last thread gives up");
    }
}

CPERF_BENCH(Skips)
{
    cperf_skip(b, "needs %s", "a GPU");
}

/* Writes its own process id and its child's, then waits for ever. */
CPERF_BENCH(Hangs)
{
    CPERF_LOOP(b) {
        pid_t child = fork();
        if (child > 0)
            fprintf(stderr, "hanging %d %d\n", (int)getpid(), (int)child);
        for (;;)
            pause();
    }
}

/* Counts its processes in the file $TALLY. */
CPERF_BENCH(ThirdTime)
{
    const char *path = getenv("TALLY");
    int fd = open(path ? path : "/dev/null", O_WRONLY | O_CREAT | O_APPEND, 0600);
    if (write(fd, "x", 1) == 1 && lseek(fd, 0, SEEK_CUR) == 3)
        cperf_fail(b, "the third time");
    pass(b);
}

CPERF_BENCH(Last)
{
    puts("BenchmarkPrinted 1 1 ns/op");
    fflush(stdout);
    pass(b);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
