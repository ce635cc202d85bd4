/* A command's CPU use, resident memory and threads over time, with those of its children. */
#pragma once

#include "analysis/timeline/memory_map.h"

struct moment {
    uint64_t ns; /* since the start */
    uint64_t cpu_ns, rss_bytes, threads;
};

/* Starts zeroed. Its owner frees the moments. */
struct timeline {
    struct moment *moments;
    size_t count;
    struct memory_map peak;
    uint64_t peak_ns, peak_rss_bytes; /* of the moment at which `peak` was read */
};
