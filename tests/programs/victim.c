/* A benchmark that is killed in mid-loop in process number $KILLED_AT; $TALLY counts them. */
#include <cperf.h>

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

static int is_doomed(void)
{
    const char *tally = getenv("TALLY"), *killed_at = getenv("KILLED_AT");
    int fd = tally && killed_at ? open(tally, O_WRONLY | O_CREAT | O_APPEND, 0600) : -1;
    return fd >= 0 && write(fd, "x", 1) == 1 &&
           lseek(fd, 0, SEEK_CUR) == strtol(killed_at, NULL, 10);
}

CPERF_BENCH(Victim)
{
    int doomed = is_doomed();
    CPERF_LOOP(b) {
        if (doomed && fork() == 0)
            pause();
        if (doomed)
            raise(SIGKILL);
        void *block = malloc(1000);
        cperf_keep(block);
        free(block);
        for (int i = 0; i < 100000; i++)
            cperf_keep(i);
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
