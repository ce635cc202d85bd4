/* A benchmark whose two callers split its cycles 3 to 1, with set-up and paused work around them.
 */
#include <cperf.h>

#include <stdlib.h>

__attribute__((noinline)) void spin(uint64_t rounds)
{
    while (rounds--)
        cperf_keep(rounds);
}

#define CALLER(name, rounds)                                                                       \
    __attribute__((noinline)) void name(void)                                                      \
    {                                                                                              \
        spin(rounds);                                                                              \
        cperf_keep(__LINE__);                                                                      \
    }

CALLER(three_quarters, 3 * 100003)
CALLER(one_quarter, 100003)
/* Of uneven length, so that the loop does not fall in step with the samples. */
CALLER(untimed, (uint64_t)rand() % 200000)

CPERF_BENCH(Split)
{
    untimed();
    CPERF_LOOP(b) {
        three_quarters();
        cperf_pause(b);
        untimed();
        cperf_resume(b);
        one_quarter();
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
