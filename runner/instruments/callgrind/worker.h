/* A worker that runs under callgrind. */
#pragma once

#include "counters/callgrind/dump.h"
#include "runner/target/target.h"

/* What the benchmark's own code did in one batch. The caller frees the dump. */
struct model_batch {
    uint64_t iterations, wall_ns;
    struct callgrind_dump dump;
    /* The paths of the dump's objects, never those of copies. The program is the first. */
    const struct strings *objects;
};

struct model_worker;

/* Starts the job and waits until it is at its loop. */
struct model_worker *model_worker_open(const struct job *job, bool misses, struct error *err);
void model_worker_close(struct model_worker *worker);

/* Runs one iteration and counts nothing, which is many times faster. Only before any batch. */
bool model_worker_warm_up(struct model_worker *worker, struct error *err);
bool model_worker_run(struct model_worker *worker, uint64_t iterations, struct model_batch *batch,
                      struct error *err);
/* Lets the benchmark clean up after its loop. */
bool model_worker_finish(struct model_worker *worker, struct error *err);

/* See callgrind_version. */
const char *model_worker_version(const struct model_worker *worker);
