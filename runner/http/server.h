/* Measures the server of -pid, and its descendants, while it takes a load. */
#pragma once

#include "runner/process/process_tree.h"
#include "runner/target/target.h"

#include <pthread.h>

/* Start as `{.target = target, .tree.root = pid}`; it serves one load. */
struct server {
    struct target *target;
    struct process_tree tree;
    struct spent spent; /* the totals at the start */
    uint64_t peak_rss_bytes;
    uint64_t earlier_peak_bytes; /* the highest that any one process had reached before the load */
    uint64_t last_look_ns;
    pthread_t poller;
    int load_over; /* an eventfd */
};

/* Attaches the target's observers. After a success, call server_end. */
bool server_begin(struct server *server, struct error *err);

/* Puts its usage in the batch, and sets the "server-" units. Returns whether it still runs. */
bool server_end(struct server *server, struct wire_batch *batch, struct result *result);
