/* Hands out memory from a few large blocks, and frees it all at once. */
#pragma once

#include <stddef.h>

/* Starts zeroed. */
struct arena {
    struct arena_block *newest;
    size_t used;
    /* Of the next block, at least. Set it to what the arena is expected to hold. */
    size_t block_size;
};

/* Aligned for any type. NULL if memory ran out. */
void *arena_alloc(struct arena *arena, size_t size);
void arena_free(struct arena *arena);
