/* A process's original code: its executable mappings, and its memory. */
#pragma once

#include "base/hash.h"
#include "counters/trace/log.h"

#include <sys/types.h>

struct code_range {
    const struct trace_mapping *mapping;
    bool changeable; /* its bytes can change without a system call that is watched */
};

struct code_source {
    struct hash *known; /* every struct trace_mapping so far, shared between processes */
    int memory_fd;
    struct code_range *ranges;
    size_t range_count;
    uint64_t window_start;
    size_t window_size;
    uint8_t window[1024];
};

/* On failure errno says why. */
bool source_open(struct code_source *source, pid_t tid);
void source_close(struct code_source *source);
/* Reads the mappings again, through any live thread. */
void source_refresh(struct code_source *source, pid_t tid);

const struct code_range *source_find(const struct code_source *source, uint64_t address);

static inline const struct trace_mapping *source_mapping(const struct code_source *source,
                                                         uint64_t address)
{
    const struct code_range *range = source_find(source, address);
    return range ? range->mapping : NULL;
}

bool source_overlaps(const struct code_source *source, uint64_t start, uint64_t end);

bool source_read(const struct code_source *source, uint64_t address, void *into, size_t size);
bool source_write(const struct code_source *source, uint64_t address, const void *from,
                  size_t size);

/* The executable bytes at an address: `*size` is less than 15 only where they end. */
const uint8_t *source_fetch(struct code_source *source, uint64_t address, size_t *size);
/* Call when the process may have written code since the last fetch. */
static inline void source_forget(struct code_source *source)
{
    source->window_size = 0;
}
