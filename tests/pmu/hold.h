/* Takes slots of the PMU, as the NMI watchdog does: with pinned events on the whole CPU. */
#pragma once

#include <linux/perf_event.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <unistd.h>

/* They are held until the process ends, across an exec too. */
static inline bool hold_slots(long count)
{
    struct perf_event_attr attr = {
        .size = sizeof attr,
        .type = PERF_TYPE_HARDWARE,
        .config = PERF_COUNT_HW_CPU_CYCLES,
        .pinned = 1,
    };
    while (count-- > 0)
        if (syscall(SYS_perf_event_open, &attr, -1, 0, -1, 0) < 0)
            return false;
    return true;
}
