/* Reads the records of several perf_event ring buffers in order of time. */
#pragma once

#include <linux/perf_event.h>
#include <stddef.h>
#include <stdint.h>

/* How every record ends, and how a sample begins: PERF_SAMPLE_TID and PERF_SAMPLE_TIME. */
struct record_stamp {
    uint32_t pid, tid;
    uint64_t time_ns;
};

struct ring {
    struct perf_event_mmap_page *control;
    const uint8_t *data;
    size_t size; /* a power of two */
};

typedef void record_reader(void *context, const struct perf_event_header *record);

/*
 * Hands over the records up to that time, which must be past. A later one waits, as it may depend
 * on a mapping that another CPU has yet to record.
 */
void rings_read(const struct ring *rings, size_t count, uint64_t until_ns, record_reader *read,
                void *context);
