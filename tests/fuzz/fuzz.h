/* What the fuzz targets share. */
#pragma once

#include "base/buffer.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A property that holds for every input. */
#define REQUIRE(condition)                                                                         \
    ((condition)                                                                                   \
         ? (void)0                                                                                 \
         : (fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

/* Cuts an input at this mark into `count` parts, of which the last ones may be empty. */
#define PART_MARK "\n%%\n"

static inline void parts_cut(const uint8_t *data, size_t size, struct buffer *parts, size_t count)
{
    const uint8_t *end = data + size;
    for (size_t i = 0; i < count; i++) {
        const uint8_t *mark = memmem(data, (size_t)(end - data), PART_MARK, strlen(PART_MARK));
        parts[i] = (struct buffer){0};
        buffer_append(&parts[i], data, (size_t)((mark ? mark : end) - data));
        data = mark ? mark + strlen(PART_MARK) : end;
    }
}

static inline void parts_free(struct buffer *parts, size_t count)
{
    for (size_t i = 0; i < count; i++)
        buffer_free(&parts[i]);
}
