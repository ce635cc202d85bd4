/* The totals, a histogram, percentiles, and the statuses and errors. */
#include "report/http_summary.h"

#include "base/clock.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <sys/param.h>

enum { HISTOGRAM_ROWS = 10, BAR_WIDTH = 40 };

static double seconds(uint64_t ns)
{
    return (double)ns / (double)SECOND;
}

static void put_latency(const struct http_totals *totals, const char *label, double ns,
                        double raw_ns, struct buffer *out)
{
    buffer_printf(out, "  %-14s%.6f secs", label, ns / (double)SECOND);
    if (totals->rate > 0)
        buffer_printf(out, " corrected, %.6f secs raw", raw_ns / (double)SECOND);
    buffer_puts(out, "\n");
}

static void put_totals(const struct http_totals *totals, struct buffer *out)
{
    const struct latencies *shown = http_totals_latencies(totals), *raw = &totals->raw;
    buffer_printf(out, "\nSummary:\n  Total:        %.6f secs\n", seconds(totals->elapsed_ns));
    if (raw->count) {
        put_latency(totals, "Slowest:", (double)shown->slowest, (double)raw->slowest, out);
        put_latency(totals, "Fastest:", (double)shown->fastest, (double)raw->fastest, out);
        put_latency(totals, "Average:", latencies_mean(shown), latencies_mean(raw), out);
    }
    buffer_printf(out, "  Requests/sec: %.2f\n\n", http_totals_rate(totals));
    buffer_printf(out, "  Requests:     %" PRIu64 "\n", http_totals_requests(totals));
    buffer_printf(out, "  Connections:  %" PRIu64 "\n", totals->connections);
    if (totals->resent)
        buffer_printf(out, "  Sent again:   %" PRIu64 " (a kept-alive connection was closed)\n",
                      totals->resent);
    if (totals->unsent)
        buffer_printf(out, "  Never sent:   %" PRIu64 "\n", totals->unsent);
    buffer_printf(out, "  Total data:   %" PRIu64 " bytes\n", totals->body_bytes);
    if (raw->count)
        buffer_printf(out, "  Size/request: %" PRIu64 " bytes\n", totals->body_bytes / raw->count);
}

static void put_histogram(const struct http_totals *totals, struct buffer *out)
{
    const struct latencies *shown = http_totals_latencies(totals);
    uint64_t limits[HISTOGRAM_ROWS], counts[HISTOGRAM_ROWS], below = 0, most = 1;
    for (size_t i = 0; i < HISTOGRAM_ROWS; i++) {
        limits[i] = shown->fastest + (shown->slowest - shown->fastest) * (i + 1) / HISTOGRAM_ROWS;
        counts[i] = latencies_up_to(shown, limits[i]) - below;
        below += counts[i];
        most = MAX(most, counts[i]);
    }
    buffer_printf(out, "\nResponse time histogram%s:\n", totals->rate > 0 ? " (corrected)" : "");
    int digits = snprintf(NULL, 0, "%" PRIu64, most);
    for (size_t i = 0; i < HISTOGRAM_ROWS; i++) {
        buffer_printf(out, "  %9.6f [%*" PRIu64 "] |", seconds(limits[i]), digits, counts[i]);
        for (uint64_t bar = (counts[i] * BAR_WIDTH + most / 2) / most; bar > 0; bar--)
            buffer_puts(out, "■");
        buffer_puts(out, "\n");
    }
}

static void put_percentiles(const struct http_totals *totals, struct buffer *out)
{
    buffer_printf(out, "\nLatency distribution%s:\n",
                  totals->rate > 0
                      ? " (corrected: from when a request was due; raw: from when it was sent)"
                      : "");
    static const unsigned permilles[] = {100, 250, 500, 750, 900, 950, 990, 999};
    for (size_t i = 0; i < COUNT_OF(permilles); i++) {
        unsigned permille = permilles[i];
        char label[32];
        snprintf(label, sizeof label, "%g%% in", permille / 10.0);
        put_latency(totals, label,
                    (double)latencies_percentile(http_totals_latencies(totals), permille),
                    (double)latencies_percentile(&totals->raw, permille), out);
    }
}

void http_summary(const struct http_totals *totals, struct buffer *out)
{
    put_totals(totals, out);
    if (totals->raw.count) {
        put_histogram(totals, out);
        put_percentiles(totals, out);
        buffer_puts(out, "\nStatus code distribution:\n");
    }
    for (size_t status = 0; status < STATUS_LIMIT; status++)
        if (totals->statuses[status])
            buffer_printf(out, "  [%zu] %" PRIu64 " responses\n", status, totals->statuses[status]);
    if (totals->cause_count)
        buffer_puts(out, "\nError distribution:\n");
    for (size_t i = 0; i < totals->cause_count; i++)
        buffer_printf(out, "  [%" PRIu64 "] %s\n", totals->causes[i].count, totals->causes[i].text);
}
