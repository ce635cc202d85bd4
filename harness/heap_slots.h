/* Where the hooks count: a slot for each thread, so that they need no lock and share no line. */
#pragma once

#include "harness/heap.h"

/* NULL until the thread's first allocation. */
extern __thread struct heap_totals *own_slot __attribute__((visibility("hidden")));

/* Sets own_slot, and returns it. It never calls malloc before that. */
struct heap_totals *heap_claim_slot(void);
