/* Measures the server of -pid, and its descendants, while it takes a load. */
#pragma once

#include "runner/instruments/watch.h"
#include "runner/process/process_tree.h"

#include <pthread.h>
#include <stdatomic.h>

/* Start as `{.watch = watch, .family.root = pid}`; it serves one run. */
struct server {
    struct watch *watch;
    struct family family;
    struct spent spent; /* the totals at the start; after server_end, what the run added */
    uint64_t peak_rss_bytes;
    uint64_t earlier_peak_bytes; /* the highest that any one process had reached before the run */
    bool sampled;
    pthread_t poller;
    atomic_bool polling;
};

/* With `sample`, the run goes into any profile. After a success, call server_end. */
bool server_begin(struct server *server, bool sample, struct error *err);

/* Fails if the server ended during the run. */
bool server_end(struct server *server, uint64_t requests, uint64_t duration_ns, struct error *err);

/* Sets the "server-" units, and appends their `# source` lines. */
void server_report(const struct server *server, struct result *result, struct buffer *comments);

void server_free(struct server *server);
