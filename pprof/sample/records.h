/* Turns the records of a ring into snapshots, mappings and counts of what was lost. */
#pragma once

#include "pprof/sample/gaps.h"
#include "pprof/sample/unwind.h"

#include <linux/perf_event.h>

struct perf_sink {
    struct code_map *map; /* is kept up to date */
    void (*take)(void *context, const struct snapshot *snapshot);
    /* Beside `cycles` without the kernel: a clock's sample of user space, with no stack. */
    void (*tick)(void *context, const struct snapshot *snapshot);
    void *context;
    struct sampling_tally *tally; /* is added to */
};

/* A record_reader, whose context is a struct perf_sink. */
void perf_record_read(void *context, const struct perf_event_header *record);
