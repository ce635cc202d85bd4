/* Sends requests from one thread, and counts what comes back. */
#pragma once

#include "analysis/http/totals.h"
#include "runner/http/request.h"

struct load_plan {
    struct request *request;
    uint64_t requests;    /* how many to send, unless there is a duration */
    uint64_t duration_ns; /* for how long to start new ones */
    uint64_t concurrency;
    double rate; /* a second, over all connections; 0 for as fast as they are answered */
    void (*progress)(const char *label); /* may be NULL */
};

/*
 * Runs the plan on new connections, and waits for the requests that are under way at its end.
 * After an interrupt it gives those up and returns what it has. A request that fails is
 * counted; the function fails only if this machine cannot go on.
 */
bool load_run(const struct load_plan *plan, struct http_totals *totals, struct error *err);
