/* What came of one run of requests, and how people and benchstat are shown it. */
#pragma once

#include "benchfmt/result.h"
#include "runner/http/latency.h"

enum { STATUS_LIMIT = 1000 };

/* Why some requests got no complete response. */
struct cause {
    const char *kind; /* one word, for the unit */
    char *text;
    uint64_t count;
};

struct ledger {
    double rate; /* at which requests were due; 0 if they were not paced */
    uint64_t elapsed_ns, body_bytes, connections;
    uint64_t resent; /* after a kept-alive connection was closed with no answer */
    uint64_t unsent; /* were due, but the run was over before a connection came free */
    uint64_t statuses[STATUS_LIMIT];
    struct cause *causes;
    size_t cause_count;
    struct latencies raw;       /* of the responses, from when each request was sent */
    struct latencies corrected; /* if paced, from when each was due */
};

struct ledger *ledger_new(void);
void ledger_free(struct ledger *ledger);

/* `kind` is borrowed for the ledger's life. */
void ledger_add_error(struct ledger *ledger, const char *kind, const char *text);

/* Responses and errors together. */
uint64_t ledger_requests(const struct ledger *ledger);
/* Responses with a status below 400. */
uint64_t ledger_successes(const struct ledger *ledger);

/* Appends the summary for people, laid out as hey's. */
void ledger_summarize(const struct ledger *ledger, struct buffer *out);

/* Sets the iterations and the client's units. */
void ledger_report(const struct ledger *ledger, struct result *result);
