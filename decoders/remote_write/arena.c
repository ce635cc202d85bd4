/* An arena whose blocks double in size. */
#include "decoders/remote_write/arena.h"

#include <stdlib.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

/* Pieces lie at least this far apart, so that ASan sees a write past the end of one. */
enum { GAP = 64 };

struct arena_block {
    struct arena_block *older;
    size_t size;
    _Alignas(max_align_t) char bytes[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
    size_t stride = (size / GAP + 2) * GAP;
    if (!arena->newest || stride > arena->newest->size - arena->used) {
        size_t block_size = stride > arena->block_size ? stride : arena->block_size;
        struct arena_block *block = malloc(sizeof *block + block_size);
        if (!block)
            return NULL;
        block->older = arena->newest;
        block->size = block_size;
        ASAN_POISON_MEMORY_REGION(block->bytes, block_size);
        *arena = (struct arena){.newest = block, .block_size = 2 * block_size};
    }
    void *piece = arena->newest->bytes + arena->used;
    arena->used += stride;
    ASAN_UNPOISON_MEMORY_REGION(piece, size);
    return piece;
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->newest, *older; block; block = older) {
        older = block->older;
        free(block);
    }
    *arena = (struct arena){0};
}
