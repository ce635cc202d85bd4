/* What Remote Write asks of a request, beyond protobuf's own rules. */
#pragma once

#include "decoders/remote_write/error.h"

#include <stdint.h>

enum rw_cause rw_check_symbol(size_t index, const uint8_t *text, size_t size);

/* What the rules need to know of one series. */
struct rw_series_shape {
    size_t label_refs, samples, histograms;
    bool odd_exemplar_refs;
};

static inline enum rw_cause rw_check_series(struct rw_series_shape series)
{
    if (series.label_refs == 0)
        return RW_NO_LABELS;
    if (series.label_refs % 2 || series.odd_exemplar_refs)
        return RW_ODD_REFS;
    if (series.samples)
        return series.histograms ? RW_SAMPLES_AND_HISTOGRAMS : RW_OK;
    return series.histograms ? RW_OK : RW_NO_SAMPLES;
}

static inline uint32_t rw_larger(uint32_t a, uint32_t b)
{
    return a > b ? a : b;
}
