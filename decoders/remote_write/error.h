/* Why a Remote Write body was refused, and where. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum rw_cause {
    RW_OK,

    /* The offset counts bytes of the body. */
    RW_SNAPPY_NO_LENGTH,
    RW_SNAPPY_FRAMED,
    RW_SNAPPY_TOO_LARGE,
    RW_SNAPPY_CUT_OFF,
    RW_SNAPPY_BAD_OFFSET,
    RW_SNAPPY_OVERRUN,

    /* The offset counts bytes of the decompressed request, up to the start of a field. */
    RW_CUT_OFF,
    RW_LONG_VARINT,
    RW_BAD_FIELD_NUMBER,
    RW_BAD_WIRE_TYPE,
    RW_STRAY_END_GROUP,
    RW_DEEP_GROUPS,
    RW_NOT_UTF8,
    RW_FIRST_SYMBOL,
    RW_REF_OUT_OF_RANGE,
    RW_ODD_REFS,
    RW_NO_LABELS,
    RW_NO_SAMPLES,
    RW_SAMPLES_AND_HISTOGRAMS,
    RW_TOO_MANY,
    RW_NO_MEMORY,
};

enum {
    RW_MAX_REQUEST_BYTES = 64 << 20,
    /* For each flat array, and for all that protobuf-c allocates. */
    RW_MAX_ARRAY_BYTES = 256 << 20,
    RW_MAX_GENERATED_BYTES = 1 << 30,
    RW_MAX_GROUP_DEPTH = 100,
};

struct rw_error {
    enum rw_cause cause;
    size_t offset;
};

/* Is false, so that a failure reads `return rw_fail(err, ...)`. */
static inline bool rw_fail(struct rw_error *err, enum rw_cause cause, size_t offset)
{
    *err = (struct rw_error){cause, offset};
    return false;
}

struct rw_error_text {
    char text[160];
};

struct rw_error_text rw_error_text(struct rw_error err);
