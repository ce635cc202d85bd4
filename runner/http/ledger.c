/* Adds up a run of requests, and writes its summary and its result line. */
#include "runner/http/ledger.h"

#include "base/clock.h"
#include "base/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/param.h>

enum { FIRST_FAILING_STATUS = 400, HISTOGRAM_ROWS = 10, BAR_WIDTH = 40 };

static const struct {
    unsigned permille;
    bool in_result;
} percentiles[] = {{100, false}, {250, false}, {500, true}, {750, false},
                   {900, true},  {950, false}, {990, true}, {999, true}};

struct ledger *ledger_new(void)
{
    return xcalloc(1, sizeof(struct ledger));
}

void ledger_free(struct ledger *ledger)
{
    if (!ledger)
        return;
    for (size_t i = 0; i < ledger->cause_count; i++)
        free(ledger->causes[i].text);
    free(ledger->causes);
    free(ledger);
}

void ledger_add_error(struct ledger *ledger, const char *kind, const char *text)
{
    for (size_t i = 0; i < ledger->cause_count; i++) {
        if (strcmp(ledger->causes[i].text, text) == 0) {
            ledger->causes[i].count++;
            return;
        }
    }
    *ARRAY_PUSH(ledger->causes, ledger->cause_count) = (struct cause){kind, xstrdup(text), 1};
}

uint64_t ledger_requests(const struct ledger *ledger)
{
    uint64_t count = ledger->raw.count;
    for (size_t i = 0; i < ledger->cause_count; i++)
        count += ledger->causes[i].count;
    return count;
}

uint64_t ledger_successes(const struct ledger *ledger)
{
    uint64_t count = 0;
    for (size_t status = 0; status < FIRST_FAILING_STATUS; status++)
        count += ledger->statuses[status];
    return count;
}

/* The latencies that the user of a server would meet. */
static const struct latencies *headline(const struct ledger *ledger)
{
    return ledger->rate > 0 ? &ledger->corrected : &ledger->raw;
}

static double seconds(uint64_t ns)
{
    return (double)ns / (double)SECOND;
}

static double average(const struct latencies *latencies)
{
    return latencies->sum / (double)latencies->count;
}

/* A paced run ends with its last answer, which may be well before that request's turn is over. */
static double responses_per_second(const struct ledger *ledger)
{
    double turns = ledger->rate > 0 ? (double)ledger_requests(ledger) / ledger->rate : 0;
    return (double)ledger->raw.count / MAX(seconds(ledger->elapsed_ns), turns);
}

static void put_latency(const struct ledger *ledger, const char *label, double ns, double raw_ns,
                        struct buffer *out)
{
    buffer_printf(out, "  %-14s%.6f secs", label, ns / (double)SECOND);
    if (ledger->rate > 0)
        buffer_printf(out, " corrected, %.6f secs raw", raw_ns / (double)SECOND);
    buffer_puts(out, "\n");
}

static void put_totals(const struct ledger *ledger, struct buffer *out)
{
    const struct latencies *shown = headline(ledger), *raw = &ledger->raw;
    buffer_printf(out, "\nSummary:\n  Total:        %.6f secs\n", seconds(ledger->elapsed_ns));
    if (raw->count) {
        put_latency(ledger, "Slowest:", (double)shown->slowest, (double)raw->slowest, out);
        put_latency(ledger, "Fastest:", (double)shown->fastest, (double)raw->fastest, out);
        put_latency(ledger, "Average:", average(shown), average(raw), out);
    }
    buffer_printf(out, "  Requests/sec: %.2f\n\n", responses_per_second(ledger));
    buffer_printf(out, "  Requests:     %" PRIu64 "\n", ledger_requests(ledger));
    buffer_printf(out, "  Connections:  %" PRIu64 "\n", ledger->connections);
    if (ledger->resent)
        buffer_printf(out, "  Sent again:   %" PRIu64 " (a kept-alive connection was closed)\n",
                      ledger->resent);
    if (ledger->unsent)
        buffer_printf(out, "  Never sent:   %" PRIu64 "\n", ledger->unsent);
    buffer_printf(out, "  Total data:   %" PRIu64 " bytes\n", ledger->body_bytes);
    if (raw->count)
        buffer_printf(out, "  Size/request: %" PRIu64 " bytes\n", ledger->body_bytes / raw->count);
}

static void put_histogram(const struct ledger *ledger, struct buffer *out)
{
    const struct latencies *shown = headline(ledger);
    uint64_t limits[HISTOGRAM_ROWS], counts[HISTOGRAM_ROWS], below = 0, most = 1;
    for (size_t i = 0; i < HISTOGRAM_ROWS; i++) {
        limits[i] = shown->fastest + (shown->slowest - shown->fastest) * (i + 1) / HISTOGRAM_ROWS;
        counts[i] = latencies_up_to(shown, limits[i]) - below;
        below += counts[i];
        most = MAX(most, counts[i]);
    }
    buffer_printf(out, "\nResponse time histogram%s:\n", ledger->rate > 0 ? " (corrected)" : "");
    int digits = snprintf(NULL, 0, "%" PRIu64, most);
    for (size_t i = 0; i < HISTOGRAM_ROWS; i++) {
        buffer_printf(out, "  %9.6f [%*" PRIu64 "] |", seconds(limits[i]), digits, counts[i]);
        for (uint64_t bar = (counts[i] * BAR_WIDTH + most / 2) / most; bar > 0; bar--)
            buffer_puts(out, "■");
        buffer_puts(out, "\n");
    }
}

static void put_percentiles(const struct ledger *ledger, struct buffer *out)
{
    buffer_printf(out, "\nLatency distribution%s:\n",
                  ledger->rate > 0
                      ? " (corrected: from when a request was due; raw: from when it was sent)"
                      : "");
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        unsigned permille = percentiles[i].permille;
        char label[32];
        snprintf(label, sizeof label, "%g%% in", permille / 10.0);
        put_latency(ledger, label, (double)latencies_percentile(headline(ledger), permille),
                    (double)latencies_percentile(&ledger->raw, permille), out);
    }
}

void ledger_summarize(const struct ledger *ledger, struct buffer *out)
{
    put_totals(ledger, out);
    if (ledger->raw.count) {
        put_histogram(ledger, out);
        put_percentiles(ledger, out);
        buffer_puts(out, "\nStatus code distribution:\n");
    }
    for (size_t status = 0; status < STATUS_LIMIT; status++)
        if (ledger->statuses[status])
            buffer_printf(out, "  [%zu] %" PRIu64 " responses\n", status, ledger->statuses[status]);
    if (ledger->cause_count)
        buffer_puts(out, "\nError distribution:\n");
    for (size_t i = 0; i < ledger->cause_count; i++)
        buffer_printf(out, "  [%" PRIu64 "] %s\n", ledger->causes[i].count, ledger->causes[i].text);
}

/* Adds to the value of the unit, which starts at 0. Frees the unit. */
static void add_to(struct result *result, char *unit, double value)
{
    double before = 0;
    result_get(result, unit, &before);
    result_set(result, unit, before + value);
    free(unit);
}

static void report_latencies(const struct latencies *latencies, const char *prefix,
                             struct result *result)
{
    add_to(result, xprintf("%sns/op", prefix), average(latencies));
    add_to(result, xprintf("%smin-ns", prefix), (double)latencies->fastest);
    for (size_t i = 0; i < COUNT_OF(percentiles); i++) {
        unsigned permille = percentiles[i].permille;
        if (percentiles[i].in_result)
            add_to(result, xprintf("%sp%g-ns", prefix, permille / 10.0),
                   (double)latencies_percentile(latencies, permille));
    }
    add_to(result, xprintf("%smax-ns", prefix), (double)latencies->slowest);
}

void ledger_report(const struct ledger *ledger, struct result *result)
{
    uint64_t requests = ledger_requests(ledger);
    result->iterations = requests;
    report_latencies(headline(ledger), "", result);
    if (ledger->rate > 0)
        report_latencies(&ledger->raw, "raw-", result);
    result_set(result, "req/s", responses_per_second(ledger));
    result_set(result, "body-B/op", (double)ledger->body_bytes / (double)ledger->raw.count);
    result_set(result, "failures/op",
               (double)(requests - ledger_successes(ledger)) / (double)requests);
    for (size_t status = 0; status < STATUS_LIMIT; status++)
        if (ledger->statuses[status])
            add_to(result, xprintf("status-%zu", status), (double)ledger->statuses[status]);
    for (size_t i = 0; i < ledger->cause_count; i++)
        add_to(result, xprintf("errors-%s", ledger->causes[i].kind),
               (double)ledger->causes[i].count);
    if (ledger->unsent)
        result_set(result, "unsent", (double)ledger->unsent);
}
