/* A benchmark with a thread and a child that, once traced, ends as $ENDING says. */
#include <cperf.h>

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int is_traced(void)
{
    char status[4096] = "";
    FILE *file = fopen("/proc/self/status", "re");
    if (file) {
        cperf_keep(fread(status, 1, sizeof status - 1, file));
        fclose(file);
    }
    return !strstr(status, "TracerPid:\t0\n");
}

static void *work_for_ever(void *unused)
{
    for (;;)
        usleep(100);
    return unused;
}

/* Adds its own pid and its child's to $PIDS. */
static void misbehave(const char *ending, const char *pids)
{
    pthread_t thread;
    pid_t child = fork();
    if (child == 0) {
        setsid();
        work_for_ever(NULL);
    }
    pthread_create(&thread, NULL, work_for_ever, NULL);
    FILE *file = fopen(pids, "ae");
    if (file) {
        fprintf(file, "%d %d\n", getpid(), child);
        fclose(file);
    }
    if (strcmp(ending, "crash") == 0)
        __builtin_trap();
    if (strcmp(ending, "exit") == 0)
        _exit(3);
    work_for_ever(NULL);
}

CPERF_BENCH(Ending)
{
    const char *ending = getenv("ENDING"), *pids = getenv("PIDS");
    CPERF_LOOP(b) {
        if (ending && pids && is_traced())
            misbehave(ending, pids);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
