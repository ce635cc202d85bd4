/* The supervisor's handle on one worker process. */
#pragma once

#include "benchfmt/result.h"
#include "runner/target/job.h"
#include "harness/protocol.h"

#include <sys/types.h>

struct worker;

/* Watches one worker. Every function may be NULL. */
struct observer {
    void *state;
    uint32_t run_flags; /* added to those of every batch */
    /* The process exists and has not called exec. */
    bool (*started)(void *state, pid_t pid, struct error *err);
    /* Set-up is over, and the worker waits at its loop. Batches run here are not observed. */
    bool (*entered)(void *state, struct worker *worker, struct error *err);
    /* Every few milliseconds while a batch runs. */
    void (*poll)(void *state);
    /* After each batch that went through worker_observe: whether it is part of the result. */
    void (*batch)(void *state, const struct wire_batch *batch, bool kept);
    /* The last batch is over, and the worker is still at its loop. */
    bool (*leaving)(void *state, struct worker *worker, struct error *err);
};

enum { MAX_OBSERVERS = 4 };

/* How to start a worker, beyond its job. Zero is the plain way. */
struct launch {
    struct observer observers[MAX_OBSERVERS];
    size_t observer_count;
    const struct strings *command; /* in place of the program's path, such as valgrind and a copy */
    const struct strings *env;     /* added to the worker's */
};

/* What a benchmark said about itself. */
struct worker_report {
    uint64_t bytes_per_op;
    struct result metrics;
};

/* Returns a worker that is not yet started. It copies the job and the launch, which may be NULL. */
struct worker *worker_new(const struct job *job, const struct launch *launch);
/* Kills the process if it still runs. */
void worker_free(struct worker *worker);

/*
 * Each of these fails with the cause as users should read it: a crash, an exit, -timeout or the
 * benchmark's own message. After a failure only worker_skipped and worker_free are of use.
 */

/* Starts the process and waits until the benchmark is at its loop. */
bool worker_enter(struct worker *worker, struct error *err);
/* Runs one batch, with `flags` and the observers' run_flags. */
bool worker_run(struct worker *worker, uint64_t iterations, uint32_t flags,
                struct wire_batch *batch, struct error *err);
/* Gives the worker a copy of the descriptor. */
bool worker_attach(struct worker *worker, enum wire_slot slot, int fd, struct error *err);
/* Lets the benchmark leave its loop, and waits for the process to end. */
bool worker_finish(struct worker *worker, struct error *err);

/* Tells the observers of a batch. */
void worker_observe(struct worker *worker, const struct wire_batch *batch, bool kept);

/* Whether the failure was a call of cperf_skip. */
bool worker_skipped(const struct worker *worker);
pid_t worker_pid(const struct worker *worker);
const struct job *worker_job(const struct worker *worker);
const struct wire_hello *worker_hello(const struct worker *worker);
/* Valid after worker_finish. */
const struct worker_report *worker_report(const struct worker *worker);
