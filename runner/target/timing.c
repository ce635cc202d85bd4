/* The timed pass, and the notes on what makes its figure doubtful. */
#include "runner/target/timing.h"

#include "base/clock.h"
#include "cli/console.h"
#include "runner/target/pace.h"

#include <math.h>

void timing_add(struct timing *timing, const struct wire_batch *batch)
{
    timing->iterations += batch->iterations;
    timing->timed_ns += batch->timed_ns;
    timing->wall_ns += batch->stop_ns - batch->start_ns;
    timing->pauses += batch->pauses;
    timing->allocations += batch->allocations;
    timing->allocated_bytes += batch->allocated_bytes;
    timing->batches++;
    double ns = (double)batch->timed_ns / (double)batch->iterations;
    timing->best_ns = timing->best_ns > 0 ? fmin(timing->best_ns, ns) : ns;
}

bool timing_measure(struct worker *worker, struct benchtime benchtime, struct timing *timing,
                    struct error *err)
{
    struct timing warm_up = {0};
    *timing = warm_up;
    for (struct pace pace = pace_start(benchtime, job_threads(worker_job(worker))); pace.next;) {
        struct wire_batch batch;
        if (!worker_run(worker, pace.next, 0, &batch, err))
            return false;
        bool kept = pace_record(&pace, batch.timed_ns, batch.stop_ns - batch.start_ns);
        timing_add(kept ? timing : &warm_up, &batch);
        worker_observe(worker, &batch, kept);
    }
    if (warm_up.batches) /* short batches are the likeliest to have run undisturbed */
        timing->best_ns = fmin(timing->best_ns, warm_up.best_ns);
    return true;
}

/* The loop alone takes one cycle an iteration, or two on a core that is shared or older. */
static bool check_empty(struct worker *worker, const struct timing *timing, struct error *err)
{
    const double empty_cycles = 2.3, slowest_ghz = 0.8;
    double ns = timing->best_ns * job_threads(worker_job(worker));
    if (ns * slowest_ghz > empty_cycles)
        return true;
    struct wire_batch probe;
    if (!worker_run(worker, 0, WIRE_RUN_CLOCK, &probe, err))
        return false;
    if (ns * fmax(probe.clock_ghz[0], probe.clock_ghz[1]) <= empty_cycles)
        note("%s takes about as long as an empty loop: its work may have been optimized away. "
             "Pass its inputs through cperf_opaque and its results to cperf_keep.",
             worker_job(worker)->benchmark->name);
    return true;
}

static bool check_pauses(struct worker *worker, const struct timing *timing, struct error *err)
{
    enum { TRIES = 3, PAIRS = 200 };
    double cost_ns = INFINITY, timed_part_ns = INFINITY;
    for (int try = 0; try < TRIES; try++) {
        struct wire_batch probe;
        if (!worker_run(worker, PAIRS, WIRE_RUN_PAUSE_PROBE, &probe, err))
            return false;
        cost_ns = fmin(cost_ns, (double)(probe.stop_ns - probe.start_ns) / PAIRS);
        timed_part_ns = fmin(timed_part_ns, (double)probe.timed_ns / PAIRS);
    }
    const struct job *job = worker_job(worker);
    double between_pauses_ns =
        timing->best_ns * job_threads(job) * (double)timing->iterations / (double)timing->pauses;
    if (between_pauses_ns - timed_part_ns < cost_ns)
        note("%s: pausing costs more than the work between the pauses, and part of that cost is "
             "in ns/op. Do more work for each pause.",
             job->benchmark->name);
    if (job->options->benchtime.ns && timing->wall_ns / PACE_WALL_FACTOR > timing->timed_ns)
        note("%s is paused most of the time, so it was stopped at %d times -benchtime on the wall "
             "clock, before its timed part reached -benchtime.",
             job->benchmark->name, PACE_WALL_FACTOR);
    return true;
}

bool timing_check(struct worker *worker, const struct timing *timing, struct error *err)
{
    return timing->pauses ? check_pauses(worker, timing, err) : check_empty(worker, timing, err);
}

void timing_report(const struct job *job, const struct timing *timing,
                   const struct worker_report *report, struct result *result)
{
    double iterations = (double)timing->iterations, ns = (double)timing->timed_ns / iterations;
    result->iterations = timing->iterations;
    result_set(result, "ns/op", ns);
    if (report->bytes_per_op)
        result_set(result, "MB/s", (double)report->bytes_per_op * 1e3 / ns);
    if (job->options->benchmem && !job->program->heap_gaps) {
        result_set(result, "B/op", (double)timing->allocated_bytes / iterations);
        result_set(result, "allocs/op", (double)timing->allocations / iterations);
    }
    for (size_t i = 0; i < report->metrics.count; i++)
        result_set(result, report->metrics.values[i].unit, report->metrics.values[i].value);
}
