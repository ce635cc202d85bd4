/* Counts and sums over every field of a decoded request, to tell whether two decoders agree. */
#pragma once

#include "decoders/remote_write/flat.h"
#include "decoders/remote_write/generated.h"

/* Sums wrap. Signed numbers are sign-extended, and doubles are added as their bits. */
struct rw_totals {
    uint64_t series, symbols, samples, histograms, exemplars;
    uint64_t label_refs, label_refs_sum, exemplar_refs_sum, symbol_bytes, metadata_sum;
    uint64_t spans, buckets;
    uint64_t timestamp_sum, start_timestamp_sum, value_bits_sum, histogram_sum;
};

struct rw_totals flat_request_totals(const struct flat_request *request);
struct rw_totals pb_request_totals(const pb_request *request);
