/* With FLUSH=1, a rare flush adds half the work. */
#include <cperf.h>
#ifndef FLUSH
#define FLUSH 0
#endif
static inline void work(long n)
{
    unsigned long x = 1;
    for (long i = 0; i < n; i++) {
        x = x * 6364136223846793005ul + 1;
        cperf_keep(x);
    }
}
/* every PERIOD ops, a flush which costs half of the period's work */
CPERF_BENCH(Append, "period=10000,1000000,3000000,10000000")
{
    long period = cperf_param_int(b, "period"), n = 0;
    CPERF_LOOP(b) {
        work(100);
        if (++n == period) {
            n = 0;
            work(FLUSH * period * 50);
        }
    }
}
int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
