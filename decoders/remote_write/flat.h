/* A Remote Write 2.0 request as one array for each kind of element, filled in a single pass. */
#pragma once

#include "decoders/remote_write/arena.h"
#include "decoders/remote_write/error.h"

#include <stdint.h>

#define FLAT_ARRAY(type)                                                                           \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* A stretch of the request's array of the same name. */
struct flat_range {
    uint32_t first, count;
};

struct flat_sample {
    double value;
    int64_t timestamp, start_timestamp;
};

struct flat_exemplar {
    struct flat_range exemplar_refs;
    double value;
    int64_t timestamp;
};

struct flat_span {
    int32_t offset;
    uint32_t length;
};

union flat_count {
    uint64_t integer;
    double real;
};

enum { NEGATIVE, POSITIVE, SIDES };

struct flat_histogram {
    union flat_count count, zero_count;
    double sum, zero_threshold;
    int64_t timestamp, start_timestamp;
    int32_t schema, reset_hint;
    bool count_is_real, zero_count_is_real;
    struct flat_range spans[SIDES], deltas[SIDES], counts[SIDES], custom_values;
};

struct flat_metadata {
    int32_t type;
    uint32_t help_ref, unit_ref;
};

struct flat_series {
    struct flat_range label_refs, samples, histograms, exemplars;
    struct flat_metadata metadata;
};

typedef FLAT_ARRAY(uint32_t) flat_refs;
typedef FLAT_ARRAY(double) flat_doubles;

/* Starts zeroed. */
struct flat_request {
    struct arena arena;
    /* The decompressed request. Each symbol is a range of it. */
    FLAT_ARRAY(uint8_t) raw;
    FLAT_ARRAY(struct flat_range) symbols;
    FLAT_ARRAY(struct flat_series) series;
    FLAT_ARRAY(struct flat_sample) samples;
    FLAT_ARRAY(struct flat_exemplar) exemplars;
    FLAT_ARRAY(struct flat_histogram) histograms;
    FLAT_ARRAY(struct flat_span) spans[SIDES];
    FLAT_ARRAY(int64_t) deltas[SIDES];
    flat_doubles counts[SIDES], custom_values;
    flat_refs label_refs, exemplar_refs;
};

/* Replaces the content, in the same buffers where they suffice. After a failure it is undefined. */
bool flat_request_decode(struct flat_request *request, const uint8_t *body, size_t size,
                         struct rw_error *err);

/* Frees the buffers, and leaves the request zeroed. */
void flat_request_free(struct flat_request *request);
