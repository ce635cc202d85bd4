/* Decoders of a stream of unsigned LEB128 values. All give the same results and errors. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { VARINT_MAX_BYTES = 10 };

enum varints_status {
    VARINTS_OK,
    VARINTS_SHORT_DESTINATION,
    VARINTS_CUT_OFF,
    VARINTS_OVERFLOW,
};

/* `count` values were stored, from the first `offset` bytes. An error is in the next value. */
struct varints_result {
    enum varints_status status;
    size_t count, offset;
};

/* Reads only in[0..size) and writes only out[0..capacity), though maybe past the last value. */
typedef struct varints_result varints_decoder(const uint8_t *in, size_t size, uint64_t *out,
                                              size_t capacity);

varints_decoder varints_loop, varints_unrolled, varints_simd;

/* The decoder that /impl= calls by this name, or NULL. */
varints_decoder *varints_find(const char *impl);

const char *varints_status_text(enum varints_status status);
