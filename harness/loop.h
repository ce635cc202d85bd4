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
    uint64_t start_ns, stop_ns, ticks, pauses, cpu_ns;
    double manual_ns;
    struct thread_sums sums;
    struct stack_probe stack;
    pthread_t id;
};

/* Returns when the benchmark has; a failure or a skip ends the process. */
void loop_run(const struct registry_entry *entry, unsigned threads, const struct driver *driver);

#define LEAVE_LOOP UINT64_MAX

/* The steps of a batch, in order. All threads take each, and meet before the second. */
void loop_meet(const cperf_bench *b);
/* Thread 0 gets the next request from the driver; the others do nothing. */
void loop_fetch(cperf_bench *b);
/* Returns this thread's share, or LEAVE_LOOP. */
uint64_t loop_start(cperf_bench *b);
void loop_stop(cperf_bench *b);
/* Until this, a thread may raise its share to what it ran, and set its manual time. */
void loop_close(cperf_bench *b);
/* Thread 0 hands the totals to the driver. */
void loop_report(const cperf_bench *b);

/* Once the threads have met after loop_fetch: what loop_start will return, if shares are equal. */
uint64_t loop_planned(const cperf_bench *b);
/* Whether a request was ever fetched. */
bool loop_is_ready(void);

/* Hands the driver what the benchmark said about itself. */
void report_send(const struct driver *driver);
