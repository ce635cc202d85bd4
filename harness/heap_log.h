/*
 * What a worker records under WIRE_RUN_HEAP, in the shared file of WIRE_SLOT_HEAP: this header,
 * then the sites, back to back. It stays readable after the worker has ended.
 */
#pragma once

#include <stdint.h>

enum { HEAP_LOG_BYTES = 256 << 20, HEAP_LOG_MAX_DEPTH = 256 };

struct heap_log {
    /* Set by the supervisor. */
    uint64_t rate;   /* mean bytes between samples; 1 records every allocation */
    uint64_t stacks; /* 0: the sites have none */
    /* Set by the worker. */
    uint64_t used; /* bytes, this header included; 0 until it has begun */
    uint64_t full; /* it had no room for some site or block */
    uint64_t live_bytes, peak_bytes;
};

/* The recorded blocks of one size from one stack. */
struct heap_site {
    uint64_t size, allocated, freed;
    uint32_t depth, truncated;
    uint64_t frames[]; /* return addresses, the allocator's caller first */
};
