/* An address space under the tracer, and the memory that the two share. */
#pragma once

#include "base/error.h"
#include "counters/trace/code/cache.h"
#include "counters/trace/ptrace/tracee.h"

/* An area outlives its thread, and serves the next one. */
struct shared_area {
    struct shared_area *older;
    struct thread_area *local;
    uint64_t remote;
    uint64_t *collected; /* each counter as it was last read */
    uint64_t consumed;   /* the cursor up to which the log was read */
    bool taken;
};

struct traced_space {
    struct code_cache cache; /* without memory until the first thread runs */
    struct shared_area *areas;
    uint64_t gadget; /* a `syscall` instruction in the cache */
    uint32_t number;
    unsigned thread_count;
    bool stale; /* the cache is to be emptied */
};

struct traced_space *space_new(uint32_t number, size_t cache_size, struct hash *mappings);
void space_free(struct traced_space *space);

/*
 * An area for a stopped thread, which must be bounced afterwards. The first also maps the cache.
 * On failure errno is ESRCH if the thread has ended.
 */
struct shared_area *space_take_area(struct traced_space *space, struct tracee *tracee,
                                    struct error *err);
/* Empties the cache and the counters. No thread may be in it. */
void space_reset(struct traced_space *space);

/* Whether a range of the process's addresses holds any of the shared memory. */
bool space_overlaps(const struct traced_space *space, uint64_t start, uint64_t end);
