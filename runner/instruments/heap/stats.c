/* The -memstats pass: a batch in which every block is followed, then one on a painted stack. */
#include "base/clock.h"
#include "runner/instruments/heap/heap.h"
#include "runner/instruments/heap/pass.h"

#include <stdlib.h>
#include <sys/param.h>

/* A peak may grow with the iterations, so nearly all runs get the same number. */
enum { USUAL_ITERATIONS = 1000 };
#define BUDGET_NS (250 * MILLISECOND)
/* Each resume paints the whole stack again. */
enum { MOST_PAINTED_PAUSES = 100 };

static uint64_t heap_iterations(const struct job *job, const struct timing *timing)
{
    if (job->options->benchtime.iterations)
        return job->options->benchtime.iterations;
    uint64_t iterations = USUAL_ITERATIONS;
    while (iterations > 1 && timing->wall_ns / timing->iterations * iterations > BUDGET_NS)
        iterations /= 10;
    return MAX(iterations, job_threads(job));
}

static bool measure_stack(struct heap_pass *pass, const struct timing *timing, uint64_t iterations,
                          uint64_t *bytes, struct error *err)
{
    if (timing->pauses)
        iterations = MIN(iterations, MOST_PAINTED_PAUSES * timing->iterations / timing->pauses + 1);
    struct wire_batch batch;
    if (!target_run(&pass->target, iterations, WIRE_RUN_STACK, &batch, err))
        return false;
    *bytes = batch.stack_bytes;
    return true;
}

/* The worker has ended, so whatever the benchmark frees after its loop is no leak. */
static bool report_heap(const struct heap_pass *pass, struct result *result, struct error *err)
{
    struct heap_log *log = heap_pass_read(pass, err);
    if (!log)
        return false;
    result_set(result, "peak-B", (double)log->peak_bytes);
    result_set(result, "leaked-B/op", (double)log->live_bytes / (double)pass->iterations);
    free(log);
    return true;
}

bool heap_stats(const struct job *job, const struct timing *timing, struct result *result,
                struct error *err)
{
    bool hooked = !job->program->heap_gaps;
    uint64_t iterations = heap_iterations(job, timing), stack_bytes = 0;
    struct heap_pass pass;
    struct wire_batch unused;
    bool ok = heap_pass_open(&pass, job, 1, false, err) &&
              (hooked ? heap_pass_run(&pass, iterations, 0, err)
                      : target_run(&pass.target, job_threads(job), 0, &unused, err)) &&
              measure_stack(&pass, timing, iterations, &stack_bytes, err) &&
              target_finish(&pass.target, NULL, err) &&
              (!hooked || report_heap(&pass, result, err));
    heap_pass_close(&pass);
    if (!ok)
        return false;
    if (!hooked)
        notes_add(
            &result->notes,
            "peak-B and leaked-B/op are left out: the program's allocations bypass cperf's hooks.");
    if (stack_bytes && stack_bytes != UINT64_MAX)
        result_set(result, "stack-B", (double)stack_bytes);
    else
        notes_add(
            &result->notes,
            "stack-B is left out for %s: it nearly fills its stack, uses more than 32 MiB, or "
            "runs on a stack of its own.",
            job->benchmark->name);
    result_describe(result, "peak-B", NULL, "lower");
    result_describe(result, "stack-B", NULL, "lower");
    return true;
}
