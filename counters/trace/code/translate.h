/* Finds or makes the translation of an address. */
#pragma once

#include "counters/trace/code/cache.h"

struct translated {
    uint32_t code;       /* its offset in the cache, or 0 for one of these reasons or none: */
    bool full;           /* the cache must be emptied first */
    const char *refusal; /* what the program does there, to follow "the program " */
};

/*
 * Also translates some of what may run next, to save traps. With COPY_RESTART, the code follows a
 * `syscall` that does not count, for the kernel to rewind to.
 */
struct translated translate(struct code_cache *cache, uint64_t address, unsigned copy);
