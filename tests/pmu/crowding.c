/* A benchmark whose set-up takes slots of the PMU, after cperf has planned its groups. */
#include "tests/pmu/hold.h"

#include <cperf.h>

CPERF_BENCH(Crowding, "slots=3,6,7")
{
    if (!hold_slots(cperf_param_int(b, "slots")))
        cperf_fail(b, "cannot take the slots");
    CPERF_LOOP(b) {
        __asm__ volatile(".rept 1000; nop; .endr");
    }
}

int main(int argc, char **argv)
{
    return cperf_main(argc, argv);
}
