/* Adds up a decoded request, in either form. */
#include "decoders/remote_write/totals.h"

#include <string.h>

/* The sum of items[first..first + count), which have 64 bits each. */
static uint64_t sum_bits(const void *items, size_t first, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = first; i < first + count; i++) {
        uint64_t bits;
        memcpy(&bits, (const char *)items + i * sizeof bits, sizeof bits);
        sum += bits;
    }
    return sum;
}

static uint64_t bits_of(const void *item)
{
    return sum_bits(item, 0, 1);
}

static uint64_t sum_refs(const uint32_t *refs, size_t first, size_t count)
{
    uint64_t sum = 0;
    for (size_t i = first; i < first + count; i++)
        sum += refs[i];
    return sum;
}

static void add_times(struct rw_totals *totals, int64_t timestamp, int64_t start_timestamp)
{
    totals->timestamp_sum += (uint64_t)timestamp;
    totals->start_timestamp_sum += (uint64_t)start_timestamp;
}

static void add_span(struct rw_totals *totals, int32_t offset, uint32_t length)
{
    totals->spans++;
    totals->histogram_sum += (uint64_t)offset + length;
}

static void add_buckets(struct rw_totals *totals, const void *items, size_t first, size_t count)
{
    totals->buckets += count;
    totals->histogram_sum += sum_bits(items, first, count);
}

/* A flat range as the last two arguments. */
#define SPREAD(range) (range).first, (range).count

static void add_flat_histogram(struct rw_totals *totals, const struct flat_request *request,
                               const struct flat_histogram *histogram)
{
    totals->histograms++;
    add_times(totals, histogram->timestamp, histogram->start_timestamp);
    totals->histogram_sum +=
        histogram->count.integer + histogram->zero_count.integer + bits_of(&histogram->sum) +
        bits_of(&histogram->zero_threshold) + (uint64_t)histogram->schema +
        (uint64_t)histogram->reset_hint +
        sum_bits(request->custom_values.items, SPREAD(histogram->custom_values));
    for (int side = 0; side < SIDES; side++) {
        for (size_t i = 0; i < histogram->spans[side].count; i++) {
            struct flat_span span = request->spans[side].items[histogram->spans[side].first + i];
            add_span(totals, span.offset, span.length);
        }
        add_buckets(totals, request->deltas[side].items, SPREAD(histogram->deltas[side]));
        add_buckets(totals, request->counts[side].items, SPREAD(histogram->counts[side]));
    }
}

static void add_flat_series(struct rw_totals *totals, const struct flat_request *request,
                            const struct flat_series *series)
{
    totals->label_refs += series->label_refs.count;
    totals->label_refs_sum += sum_refs(request->label_refs.items, SPREAD(series->label_refs));
    totals->metadata_sum +=
        (uint64_t)series->metadata.type + series->metadata.help_ref + series->metadata.unit_ref;
    for (size_t i = 0; i < series->samples.count; i++, totals->samples++) {
        const struct flat_sample *sample = &request->samples.items[series->samples.first + i];
        add_times(totals, sample->timestamp, sample->start_timestamp);
        totals->value_bits_sum += bits_of(&sample->value);
    }
    for (size_t i = 0; i < series->exemplars.count; i++, totals->exemplars++) {
        const struct flat_exemplar *exemplar =
            &request->exemplars.items[series->exemplars.first + i];
        add_times(totals, exemplar->timestamp, 0);
        totals->value_bits_sum += bits_of(&exemplar->value);
        totals->exemplar_refs_sum +=
            sum_refs(request->exemplar_refs.items, SPREAD(exemplar->exemplar_refs));
    }
    for (size_t i = 0; i < series->histograms.count; i++)
        add_flat_histogram(totals, request,
                           &request->histograms.items[series->histograms.first + i]);
}

struct rw_totals flat_request_totals(const struct flat_request *request)
{
    struct rw_totals totals = {.series = request->series.count, .symbols = request->symbols.count};
    for (size_t i = 0; i < request->symbols.count; i++)
        totals.symbol_bytes += request->symbols.items[i].count;
    for (size_t i = 0; i < request->series.count; i++)
        add_flat_series(&totals, request, &request->series.items[i]);
    return totals;
}

static void add_pb_spans(struct rw_totals *totals, pb_span *const *spans, size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_span(totals, spans[i]->offset, spans[i]->length);
}

static void add_pb_histogram(struct rw_totals *totals, const pb_histogram *histogram)
{
    totals->histograms++;
    add_times(totals, histogram->timestamp, histogram->start_timestamp);
    /* Each integer count shares its bits with the float of its oneof. */
    totals->histogram_sum += histogram->count_int + histogram->zero_count_int +
                             bits_of(&histogram->sum) + bits_of(&histogram->zero_threshold) +
                             (uint64_t)histogram->schema +
                             (uint64_t)(int32_t)histogram->reset_hint +
                             sum_bits(histogram->custom_values, 0, histogram->n_custom_values);
    add_pb_spans(totals, histogram->negative_spans, histogram->n_negative_spans);
    add_pb_spans(totals, histogram->positive_spans, histogram->n_positive_spans);
    add_buckets(totals, histogram->negative_deltas, 0, histogram->n_negative_deltas);
    add_buckets(totals, histogram->positive_deltas, 0, histogram->n_positive_deltas);
    add_buckets(totals, histogram->negative_counts, 0, histogram->n_negative_counts);
    add_buckets(totals, histogram->positive_counts, 0, histogram->n_positive_counts);
}

static void add_pb_series(struct rw_totals *totals, const pb_series *series)
{
    totals->label_refs += series->n_labels_refs;
    totals->label_refs_sum += sum_refs(series->labels_refs, 0, series->n_labels_refs);
    if (series->metadata)
        totals->metadata_sum += (uint64_t)(int32_t)series->metadata->type +
                                series->metadata->help_ref + series->metadata->unit_ref;
    for (size_t i = 0; i < series->n_samples; i++, totals->samples++) {
        const pb_sample *sample = series->samples[i];
        add_times(totals, sample->timestamp, sample->start_timestamp);
        totals->value_bits_sum += bits_of(&sample->value);
    }
    for (size_t i = 0; i < series->n_exemplars; i++, totals->exemplars++) {
        const pb_exemplar *exemplar = series->exemplars[i];
        add_times(totals, exemplar->timestamp, 0);
        totals->value_bits_sum += bits_of(&exemplar->value);
        totals->exemplar_refs_sum += sum_refs(exemplar->labels_refs, 0, exemplar->n_labels_refs);
    }
    for (size_t i = 0; i < series->n_histograms; i++)
        add_pb_histogram(totals, series->histograms[i]);
}

struct rw_totals pb_request_totals(const pb_request *request)
{
    struct rw_totals totals = {.series = request->n_timeseries, .symbols = request->n_symbols};
    for (size_t i = 0; i < request->n_symbols; i++)
        totals.symbol_bytes += request->symbols[i].len;
    for (size_t i = 0; i < request->n_timeseries; i++)
        add_pb_series(&totals, request->timeseries[i]);
    return totals;
}
