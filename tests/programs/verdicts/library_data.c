/* With PERIOD, a library. Without, benchmarks that each use a part of it. */
#include <cperf.h>

extern long period;
extern const long periods[2];
void flush(void), step(void);

#ifdef PERIOD
long period = PERIOD;
const long periods[2] = {1, PERIOD};

void flush(void)
{
    cperf_keep(PERIOD);
}

void step(void)
{
}
#else
static void (*volatile hook)(void) = flush;

__attribute__((noinline)) static void append(struct cperf_bench *b, const long *every)
{
    long n = 0;
    CPERF_LOOP(b) {
        cperf_keep(n = n == *every << 30 ? 0 : n + 1);
    }
}

CPERF_BENCH(Variable)
{
    append(b, &period);
}

CPERF_BENCH(Table)
{
    append(b, &periods[1]);
}

CPERF_BENCH(Hook)
{
    long n = 0;
    CPERF_LOOP(b) {
        if (cperf_opaque(++n) == 1L << 40)
            hook();
    }
}

CPERF_BENCH(Call)
{
    flush();
    append(b, &(long){4096});
}

/* Its set-up binds a name, which is all that it has in common with Call. */
CPERF_BENCH(Unrelated)
{
    step();
    append(b, &(long){4096});
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
#endif
