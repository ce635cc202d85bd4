/* A worker that records its allocations, and what it recorded. */
#pragma once

#include "harness/heap_log.h"
#include "runner/target/target.h"

struct heap_pass {
    struct target target;
    int log_fd;
    uint64_t iterations; /* that were recorded */
};

/*
 * Starts the job, and warms it up if the timed pass does. See heap_log for `rate` and `stacks`.
 * Close the pass even if this fails.
 */
bool heap_pass_open(struct heap_pass *pass, const struct job *job, uint64_t rate, bool stacks,
                    struct error *err);
void heap_pass_close(struct heap_pass *pass);

/* Records that many iterations, or fewer once `limit_ns` have passed, unless that is 0. */
bool heap_pass_run(struct heap_pass *pass, uint64_t iterations, uint64_t limit_ns,
                   struct error *err);

/* A copy of the log as it is now, for the caller to free; or NULL. */
struct heap_log *heap_pass_read(const struct heap_pass *pass, struct error *err);

/* The site after this one, or the first after NULL; NULL at the end. */
const struct heap_site *heap_log_next(const struct heap_log *log, const struct heap_site *site);
