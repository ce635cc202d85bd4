/* What the hooks for C and for C++ share. */
#pragma once

#include "harness/heap_slots.h"

#include <stdbool.h>
#include <stddef.h>

#define HOOK __attribute__((weak, visibility("default")))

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

/* Puts the heap log between the C hooks and the allocator, which costs other passes nothing. */
void heap_hooks_trace(void);

/* Every form of operator delete fits this type: a size, an alignment or a tag may follow. */
typedef void delete_fn(void *memory, size_t second, size_t third);
HOOK delete_fn _ZdlPv;

struct heap_totals *heap_first_use(void);

static inline struct heap_totals *heap_slot(void)
{
    struct heap_totals *slot = own_slot;
    return __builtin_expect(slot != 0, 1) ? slot : heap_first_use();
}

/* dlsym(RTLD_NEXT), but what it allocates when it fails is neither counted nor recorded. */
void *heap_find_next(const char *name);

/* If the program has an operator new that is not our hook, allocates once with it. */
bool heap_try_foreign_new(void);
