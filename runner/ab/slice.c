/* Runs slices, and takes preemption out of their times. */
#include "runner/ab/slice.h"

#include "base/clock.h"
#include "runner/target/pace.h"

bool slice_open(struct running_side *side, struct error *err)
{
    struct launch launch = instruments_observe(side->instruments);
    side->by_wall_clock = false;
    return target_open(&side->target, &side->job, &launch, err);
}

/* If so, whatever the thread spent off the CPU went to other programs or to the hypervisor. */
static bool ran_alone(const struct running_side *side, const struct wire_batch *batch)
{
    const uint64_t reading_cost_ns = 100 * MICROSECOND;
    return side->target.type->has_harness && job_threads(&side->job) == 1 && !batch->sleeps &&
           batch->others_cpu_ns <= reading_cost_ns + batch->own_cpu_ns / 10;
}

bool slice_run(struct running_side *side, uint64_t iterations, bool counts, struct slice *slice,
               struct error *err)
{
    struct wire_batch batch;
    if (!target_run(&side->target, iterations, WIRE_RUN_SCHEDULE, &batch, err))
        return false;
    bool solitary = ran_alone(side, &batch);
    uint64_t wall_ns = batch.stop_ns - batch.start_ns;
    /* Taking preemption out drops none of the benchmark's own costs, however rare. */
    if (solitary && !side->by_wall_clock && batch.own_cpu_ns && batch.own_cpu_ns < wall_ns) {
        batch.timed_ns =
            (uint64_t)((double)batch.timed_ns * (double)batch.own_cpu_ns / (double)wall_ns);
        wall_ns = batch.own_cpu_ns;
    }
    *slice = (struct slice){batch.timed_ns, pace_effort(batch.timed_ns, wall_ns) + 1,
                            batch.start_ns - side->stop_ns, solitary};
    side->stop_ns = batch.stop_ns;
    target_record(&side->target, &batch, counts);
    return true;
}
