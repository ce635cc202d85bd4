/* Decompresses Snappy's block format. */
#pragma once

#include "decoders/remote_write/error.h"

#include <stdint.h>

/* The output needs this many spare bytes after its end, which wide copies spill into. */
enum { SNAPPY_SLACK = 64 };

struct snappy_block {
    const uint8_t *start, *elements, *end;
    /* Once decompressed. */
    size_t size;
};

/* Reads the declared size. Refuses one that is past the limit, or that the block cannot hold. */
bool snappy_block_read(struct snappy_block *block, const uint8_t *body, size_t size,
                       struct rw_error *err);

bool snappy_block_expand(const struct snappy_block *block, uint8_t *out, struct rw_error *err);
