/* The allocator behind the hooks, which tracing replaces with one that records. */
#pragma once

#include <stddef.h>

struct allocator {
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void *(*aligned_alloc)(size_t, size_t);
    int (*posix_memalign)(void **, size_t, size_t);
    void (*free)(void *);
};

/* What the C hooks forward to. */
extern struct allocator heap_next __attribute__((visibility("hidden")));
