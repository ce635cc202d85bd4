/* A command's CPU use, resident memory and threads over time, with those of its children. */
#pragma once

#include "base/buffer.h"
#include "runner/process/process_tree.h"
#include "runner/run/memory_map.h"

struct moment {
    uint64_t ns; /* since the start */
    uint64_t cpu_ns, rss_bytes, threads;
};

/* Starts zeroed. */
struct timeline {
    struct family family;
    uint64_t start;
    struct moment *moments;
    size_t count;
    struct memory_map peak;
    uint64_t peak_ns, peak_rss_bytes; /* of the moment at which `peak` was read */
};

void timeline_start(struct timeline *timeline, pid_t pid);
/* Takes a sample if one is due. They thin out as a run goes on. */
void timeline_poll(struct timeline *timeline);
void timeline_free(struct timeline *timeline);

/* Appends the charts, and where the memory was. There must be at least one moment. */
void timeline_draw(const struct timeline *timeline, struct buffer *out);
