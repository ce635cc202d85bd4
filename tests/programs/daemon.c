/* Benchmarks whose set-up starts helpers that leave its session. $PIDS gets a line for each. */
#include <cperf.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Each generation is a daemon, and the parent of the next. */
static void start_helpers(int generations)
{
    int ready[2];
    if (pipe(ready) != 0 || fcntl(ready[1], F_SETFD, FD_CLOEXEC) != 0)
        abort();
    if (fork() == 0) {
        if (daemon(1, 0) != 0)
            abort();
        if (generations > 1)
            start_helpers(generations - 1);
        FILE *pids = fopen(getenv("PIDS"), "a");
        if (!pids || fprintf(pids, "%d\n", getpid()) < 0 || fclose(pids) != 0)
            abort();
        clearenv();
        execl("/bin/sleep", "sleep", "100", (char *)NULL);
    }
    close(ready[1]);
    cperf_keep(read(ready[0], &(char){0}, 1));
}

CPERF_BENCH(Client)
{
    start_helpers(2);
    CPERF_LOOP(b)
        cperf_keep(cperf_opaque(1));
}

CPERF_BENCH(Next)
{
    FILE *pids = fopen(getenv("PIDS"), "r");
    for (char line[32]; pids && fgets(line, sizeof line, pids);)
        if (kill((pid_t)strtol(line, NULL, 10), 0) == 0)
            cperf_fail(b, "a helper still runs");
    if (pids)
        fclose(pids);
    CPERF_LOOP(b)
        cperf_keep(cperf_opaque(1));
}

CPERF_BENCH(Stuck)
{
    start_helpers(2);
    CPERF_LOOP(b)
        pause();
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
