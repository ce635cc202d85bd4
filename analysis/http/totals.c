/* Adds up a run of requests, and makes a result of it. */
#include "analysis/http/totals.h"

#include "base/clock.h"
#include "base/memory.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { FIRST_FAILING_STATUS = 400 };

struct http_totals *http_totals_new(void)
{
    return xcalloc(1, sizeof(struct http_totals));
}

void http_totals_free(struct http_totals *totals)
{
    if (!totals)
        return;
    for (size_t i = 0; i < totals->cause_count; i++)
        free(totals->causes[i].text);
    free(totals->causes);
    free(totals);
}

void http_totals_add_error(struct http_totals *totals, const char *kind, const char *text)
{
    for (size_t i = 0; i < totals->cause_count; i++) {
        if (strcmp(totals->causes[i].text, text) == 0) {
            totals->causes[i].count++;
            return;
        }
    }
    *ARRAY_PUSH(totals->causes, totals->cause_count) = (struct http_error){kind, xstrdup(text), 1};
}

uint64_t http_totals_requests(const struct http_totals *totals)
{
    uint64_t count = totals->raw.count;
    for (size_t i = 0; i < totals->cause_count; i++)
        count += totals->causes[i].count;
    return count;
}

uint64_t http_totals_successes(const struct http_totals *totals)
{
    uint64_t count = 0;
    for (size_t status = 0; status < FIRST_FAILING_STATUS; status++)
        count += totals->statuses[status];
    return count;
}

const struct latencies *http_totals_latencies(const struct http_totals *totals)
{
    return totals->rate > 0 ? &totals->corrected : &totals->raw;
}

/* A paced run ends with its last answer, which may be well before that request's turn is over. */
double http_totals_rate(const struct http_totals *totals)
{
    double turns = totals->rate > 0 ? (double)http_totals_requests(totals) / totals->rate : 0;
    return (double)totals->raw.count / MAX((double)totals->elapsed_ns / (double)SECOND, turns);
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
    add_to(result, xprintf("%sns/op", prefix), latencies_mean(latencies));
    add_to(result, xprintf("%smin-ns", prefix), (double)latencies->fastest);
    static const unsigned permilles[] = {500, 900, 990, 999};
    for (size_t i = 0; i < COUNT_OF(permilles); i++)
        add_to(result, xprintf("%sp%g-ns", prefix, permilles[i] / 10.0),
               (double)latencies_percentile(latencies, permilles[i]));
    add_to(result, xprintf("%smax-ns", prefix), (double)latencies->slowest);
}

static void warn(const struct http_totals *totals, struct notes *notes)
{
    uint64_t requests = http_totals_requests(totals), successes = http_totals_successes(totals);
    if (successes > 0 && successes < requests)
        notes_warn(notes,
                   "%" PRIu64 " of %" PRIu64 " requests failed, with an error or a status of %d or "
                   "more. A server that fails may answer faster than one that works.",
                   requests - successes, requests, FIRST_FAILING_STATUS);
    if (totals->raw.count && totals->cause_count)
        notes_warn(notes, "Requests that got no response are not in the latencies.");
    if (totals->unsent)
        notes_warn(notes, "The run fell too far behind -rate to send every request, so the true "
                          "latencies are worse than these. Lower -rate, or raise -c.");
}

void http_totals_report(const struct http_totals *totals, struct result *result)
{
    uint64_t requests = http_totals_requests(totals);
    result->iterations = requests;
    warn(totals, &result->notes);
    report_latencies(http_totals_latencies(totals), "", result);
    if (totals->rate > 0)
        report_latencies(&totals->raw, "raw-", result);
    result_set(result, "req/s", http_totals_rate(totals));
    result_set(result, "body-B/op", (double)totals->body_bytes / (double)totals->raw.count);
    result_set(result, "failures/op",
               (double)(requests - http_totals_successes(totals)) / (double)requests);
    for (size_t status = 0; status < STATUS_LIMIT; status++)
        if (totals->statuses[status])
            add_to(result, xprintf("status-%zu", status), (double)totals->statuses[status]);
    for (size_t i = 0; i < totals->cause_count; i++)
        add_to(result, xprintf("errors-%s", totals->causes[i].kind),
               (double)totals->causes[i].count);
    if (totals->unsent)
        result_set(result, "unsent", (double)totals->unsent);
}
