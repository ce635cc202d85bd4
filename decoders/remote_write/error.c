/* Puts the reason for refusing a Remote Write body into words. */
#include "decoders/remote_write/error.h"

#include <stdio.h>

static const char *const causes[] = {
    [RW_OK] = "no error",
    [RW_SNAPPY_NO_LENGTH] = "it does not start with a length",
    [RW_SNAPPY_FRAMED] = "this is Snappy's framed format, which Remote Write forbids",
    [RW_SNAPPY_TOO_LARGE] = "the declared size is past the limit of 64 MiB",
    [RW_SNAPPY_CUT_OFF] = "it ends before the declared size is reached",
    [RW_SNAPPY_BAD_OFFSET] = "a copy's offset is zero or reaches before the start",
    [RW_SNAPPY_OVERRUN] = "it holds more than the declared size",
    [RW_CUT_OFF] = "a field or packed value is cut off",
    [RW_LONG_VARINT] = "a varint is longer than 10 bytes",
    [RW_BAD_FIELD_NUMBER] = "a field number is 0 or too large",
    [RW_BAD_WIRE_TYPE] = "a field has wire type 6 or 7",
    [RW_STRAY_END_GROUP] = "a group ends that did not start",
    [RW_DEEP_GROUPS] = "groups nest past the limit of 100",
    [RW_NOT_UTF8] = "a symbol is not UTF-8",
    [RW_FIRST_SYMBOL] = "the first symbol is not empty",
    [RW_REF_OUT_OF_RANGE] = "a series refers to a symbol past the end of the table",
    [RW_ODD_REFS] = "a series or its exemplar has an odd number of label refs",
    [RW_NO_LABELS] = "a series has no labels",
    [RW_NO_SAMPLES] = "a series has neither samples nor histograms",
    [RW_SAMPLES_AND_HISTOGRAMS] = "a series has both samples and histograms",
    [RW_TOO_MANY] = "its elements would take more memory than the limit",
    [RW_NO_MEMORY] = "out of memory",
};

struct rw_error_text rw_error_text(struct rw_error err)
{
    struct rw_error_text words;
    snprintf(words.text, sizeof words.text, "byte %zu of the %s: %s", err.offset,
             err.cause <= RW_SNAPPY_OVERRUN ? "Snappy block" : "decompressed request",
             causes[err.cause]);
    return words;
}
