/* Runs slices on either kind of side. */
#include "runner/ab/contestant.h"

#include "base/clock.h"
#include "runner/target/go_test.h"
#include "runner/target/pace.h"

#include <signal.h>
#include <string.h>

bool contestant_open(struct contestant *contestant, struct error *err)
{
    contestant->timing = (struct timing){0};
    contestant->by_wall_clock = false;
    if (contestant->job.program->is_go)
        return true;
    struct launch launch = instruments_observe(contestant->instruments);
    contestant->worker = worker_new(&contestant->job, &launch);
    return worker_enter(contestant->worker, err);
}

void contestant_close(struct contestant *contestant)
{
    contestant->skipped |= contestant->worker && worker_skipped(contestant->worker);
    worker_free(contestant->worker);
    contestant->worker = NULL;
    result_free(&contestant->go_means);
}

/* A rate is averaged over time, and all else over iterations. */
static void add_go_means(struct contestant *contestant, const struct result *run,
                         const struct wire_batch *batch)
{
    const struct timing *timing = &contestant->timing;
    for (size_t i = 0; i < run->count; i++) {
        const char *unit = run->values[i].unit, *per = strrchr(unit, '/');
        double mean = 0, share = per && strcmp(per, "/s") == 0
                                     ? (double)batch->timed_ns / (double)timing->timed_ns
                                     : (double)batch->iterations / (double)timing->iterations;
        result_get(&contestant->go_means, unit, &mean);
        result_set(&contestant->go_means, unit, mean + share * (run->values[i].value - mean));
    }
}

static bool run_go(struct contestant *contestant, bool counts, struct wire_batch *batch,
                   struct error *err)
{
    struct result run = {0};
    double ns = 0;
    bool ok = go_run(&contestant->job, batch->iterations, &run, &contestant->skipped, err);
    result_get(&run, "ns/op", &ns);
    batch->stop_ns = batch->timed_ns = (uint64_t)(ns * (double)batch->iterations) + 1;
    if (ok && counts) {
        timing_add(&contestant->timing, batch);
        add_go_means(contestant, &run, batch);
    }
    result_free(&run);
    return ok;
}

/* If so, whatever the thread spent off the CPU went to other programs or to the hypervisor. */
static bool ran_alone(const struct contestant *contestant, const struct wire_batch *batch)
{
    const uint64_t reading_cost_ns = 100 * MICROSECOND;
    return contestant->worker && job_threads(&contestant->job) == 1 && !batch->sleeps &&
           batch->others_cpu_ns <= reading_cost_ns + batch->own_cpu_ns / 10;
}

bool contestant_run(struct contestant *contestant, uint64_t iterations, bool counts,
                    struct slice *slice, struct error *err)
{
    struct wire_batch batch = {.iterations = iterations};
    struct worker *worker = contestant->worker;
    if (!(worker ? worker_run(worker, iterations, WIRE_RUN_SCHEDULE, &batch, err)
                 : run_go(contestant, counts, &batch, err)))
        return false;
    bool solitary = ran_alone(contestant, &batch);
    uint64_t wall_ns = batch.stop_ns - batch.start_ns;
    /* Taking preemption out drops none of the benchmark's own costs, however rare. */
    if (solitary && !contestant->by_wall_clock && batch.own_cpu_ns && batch.own_cpu_ns < wall_ns) {
        batch.timed_ns =
            (uint64_t)((double)batch.timed_ns * (double)batch.own_cpu_ns / (double)wall_ns);
        wall_ns = batch.own_cpu_ns;
    }
    *slice = (struct slice){batch.timed_ns, pace_effort(batch.timed_ns, wall_ns) + 1,
                            batch.start_ns - contestant->stop_ns, solitary};
    contestant->stop_ns = batch.stop_ns;
    if (worker && counts)
        timing_add(&contestant->timing, &batch);
    if (worker)
        worker_observe(worker, &batch, counts);
    return true;
}

void contestant_freeze(const struct contestant *contestant, bool frozen)
{
    if (contestant->worker)
        kill(-worker_pid(contestant->worker), frozen ? SIGSTOP : SIGCONT);
}

bool contestant_finish(struct contestant *contestant, struct result *result, struct error *err)
{
    struct worker *worker = contestant->worker;
    if (!worker) {
        *result = contestant->go_means;
        result->iterations = contestant->timing.iterations;
        contestant->go_means = (struct result){0};
        return true;
    }
    if (!timing_check(worker, &contestant->timing, err) || !worker_finish(worker, err))
        return false;
    timing_report(&contestant->job, &contestant->timing, worker_report(worker), result);
    return true;
}

bool contestant_count(struct contestant *contestant, struct result *result, struct error *err)
{
    return contestant->job.program->is_go ||
           instruments_report(contestant->instruments, &contestant->timing, result, err);
}
