/* Runs one benchmark on its threads, batch by batch. */
#pragma once

#include "harness/driver.h"
#include "harness/edges.h"
#include "harness/stack_probe.h"

#include <pthread.h>

enum stage { BEFORE_LOOP, RUNNING, PAUSED, AFTER_LOOP };

/* One for each thread, on cache lines of its own. */
struct cperf_bench {
    _Alignas(128) enum stage stage;
    unsigned thread, threads;
    const struct registry_entry *entry;
    const struct driver *driver;
    uint64_t iterations; /* of all threads, in finished batches */
    uint64_t share;      /* this thread's part of the batch */
    uint64_t start_ns, stop_ns, ticks, pauses;
    struct thread_sums sums;
    struct stack_probe stack;
    pthread_t id;
};

/* Returns when the benchmark has; a failure or a skip ends the process. */
void loop_run(const struct registry_entry *entry, unsigned threads, const struct driver *driver);

/* Hands the driver what the benchmark said about itself. */
void report_send(const struct driver *driver);
