/* What the hooks for C and for C++ share. */
#pragma once

#include "harness/heap_slots.h"

#include <stdbool.h>
#include <stddef.h>

#define HOOK __attribute__((weak, visibility("default")))

/* Every form of operator delete fits this type: a size, an alignment or a tag may follow. */
typedef void delete_fn(void *memory, size_t second, size_t third);
HOOK delete_fn _ZdlPv, _ZdaPv, _ZdlPvSt11align_val_t, _ZdaPvSt11align_val_t;

struct heap_totals *heap_first_use(void);

static inline struct heap_totals *heap_slot(void)
{
    struct heap_totals *slot = own_slot;
    return __builtin_expect(slot != 0, 1) ? slot : heap_first_use();
}

/* dlsym(RTLD_NEXT), but what it allocates when it fails is neither counted nor recorded. */
void *heap_find_next(const char *name);

/* Allocates once with each operator new that the program replaced: were they all counted? */
bool heap_counts_every_new(void);
