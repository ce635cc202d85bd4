/* What came of one run of requests. */
#pragma once

#include "analysis/http/latency.h"
#include "benchfmt/result.h"

enum { STATUS_LIMIT = 1000 };

/* Why some requests got no complete response. */
struct http_error {
    const char *kind; /* one word, for the unit */
    char *text;
    uint64_t count;
};

struct http_totals {
    double rate; /* at which requests were due; 0 if they were not paced */
    uint64_t elapsed_ns, body_bytes, connections;
    uint64_t resent; /* after a kept-alive connection was closed with no answer */
    uint64_t unsent; /* were due, but the run was over before a connection came free */
    uint64_t statuses[STATUS_LIMIT];
    struct http_error *causes;
    size_t cause_count;
    struct latencies raw;       /* of the responses, from when each request was sent */
    struct latencies corrected; /* if paced, from when each was due */
};

struct http_totals *http_totals_new(void);
void http_totals_free(struct http_totals *totals);

/* `kind` is borrowed for the life of the totals. */
void http_totals_add_error(struct http_totals *totals, const char *kind, const char *text);

/* Responses and errors together. */
uint64_t http_totals_requests(const struct http_totals *totals);
/* Responses with a status below 400. */
uint64_t http_totals_successes(const struct http_totals *totals);

/* The latencies that the user of a server would meet. */
const struct latencies *http_totals_latencies(const struct http_totals *totals);
/* Responses a second. */
double http_totals_rate(const struct http_totals *totals);

/* Sets the iterations and the client's units, and warns of what makes them mislead. */
void http_totals_report(const struct http_totals *totals, struct result *result);
