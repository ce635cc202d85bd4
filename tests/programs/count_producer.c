/* A thread sleeps in the middle of a long write whenever the tracer comes, stops it or leaves. */
#include <cperf.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

static int ends[2];

static void *produce(void *unused)
{
    static char data[1 << 22];
    if (write(ends[1], data, sizeof data) != sizeof data)
        abort();
    return unused;
}

CPERF_BENCH(Consume)
{
    char piece[4096];
    pthread_t thread;
    if (pipe(ends) != 0 || pthread_create(&thread, NULL, produce, NULL) != 0)
        cperf_fail(b, "no producer");
    CPERF_LOOP(b)
        cperf_keep(read(ends[0], piece, sizeof piece));
    usleep(50000);
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
