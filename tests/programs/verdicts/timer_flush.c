/*
 * With FLUSH=1, a flush on a timer adds a quarter to the work. The clock is a count, in the file
 * $CLOCK, of the ops of all processes: it runs while the other side does, whatever the load is.
 */
#include <cperf.h>

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>

#ifndef FLUSH
#define FLUSH 0
#endif

enum { STEPS = 1000, PERIOD = 100000, POLL = 5000 };

static void work(long steps)
{
    uint64_t x = 3;
    for (long i = 0; i < steps; i++)
        x = cperf_opaque(x * x);
}

CPERF_BENCH(Append)
{
    const char *path = getenv("CLOCK");
    long *now = mmap(NULL, sizeof *now, PROT_READ | PROT_WRITE, MAP_SHARED,
                     path ? open(path, O_RDWR) : -1, 0);
    if (now == MAP_FAILED)
        abort();
    long due = *now + PERIOD, ops = 0, flushes = 0;
    CPERF_LOOP(b) {
        work(STEPS);
        ++*now;
        if (++ops % POLL || *now < due)
            continue;
        due = *now + PERIOD;
        flushes++;
        work((long)FLUSH * STEPS * PERIOD / 4);
    }
    cperf_metric(b, (double)flushes * PERIOD / (double)ops, "flushes/period");
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
