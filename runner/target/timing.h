/* The timed pass: one worker, calibrated and run for -benchtime. */
#pragma once

#include "runner/target/worker.h"

/* Sums over the batches that are part of a result. */
struct timing {
    uint64_t iterations, timed_ns, wall_ns, pauses, allocations, allocated_bytes, batches;
    double best_ns; /* an op, in the fastest batch */
};

void timing_add(struct timing *timing, const struct wire_batch *batch);

/* Runs an entered worker for that long, warm-up aside, and tells its observers of each batch. */
bool timing_measure(struct worker *worker, struct benchtime benchtime, struct timing *timing,
                    struct error *err);

/* While the worker is still at its loop: notes a body that seems empty, and costly pauses. */
bool timing_check(struct worker *worker, const struct timing *timing, struct error *err);

/* Sets the iterations, ns/op, MB/s, the benchmark's own units, B/op and allocs/op. */
void timing_report(const struct job *job, const struct timing *timing,
                   const struct worker_report *report, struct result *result);
