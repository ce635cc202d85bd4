/* What all types of target share: observers, the sums over batches, and the measuring loop. */
#include "runner/target/target.h"

#include "base/clock.h"
#include "harness/arch.h"
#include "runner/target/pace.h"

#include <math.h>
#include <signal.h>

#define EACH_OBSERVER(observer, target)                                                            \
    const struct observer *observer = (target)->launch.observers;                                  \
    (observer) < (target)->launch.observers + (target)->launch.observer_count;                     \
    (observer)++

static void poll_observers(void *context)
{
    const struct target *target = context;
    for (EACH_OBSERVER(observer, target))
        if (observer->poll)
            observer->poll(observer->state);
}

bool target_attach(void *context, pid_t pid, struct error *err)
{
    const struct target *target = context;
    for (EACH_OBSERVER(observer, target))
        if (observer->attach && !observer->attach(observer->state, pid, err))
            return false;
    return true;
}

struct spawn target_spawn(struct target *target, char *const *argv, struct strings *env)
{
    strings_extend(env, &target->job.program->env);
    return (struct spawn){
        .argv = argv,
        .env = env,
        .cpus = CPU_COUNT(&target->job.cpus) ? &target->job.cpus : NULL,
        .before_exec = target_attach,
        .context = target,
    };
}

/* After a failure too, whose likelier cause is a file that changed under the process. */
static bool is_one_build(const struct target *target, bool ok, struct error *err)
{
    return code_files_check(target->job.program->code, err) && ok;
}

bool target_open(struct target *target, const struct job *job, const struct launch *launch,
                 struct error *err)
{
    *target = (struct target){
        .type = job->program->type,
        .job = *job,
        .supervision = {.timeout_ns = job->options->timeout_ns,
                        .context = target,
                        .progress = job->options->progress,
                        .label = job->benchmark->name},
    };
    if (launch)
        target->launch = *launch;
    for (EACH_OBSERVER(observer, target))
        if (observer->poll)
            target->supervision.poll = poll_observers;
    if (!is_one_build(target, true, err) ||
        (target->type->open && !target->type->open(target, err)))
        return is_one_build(target, false, err);
    for (EACH_OBSERVER(observer, target))
        if (target->type->has_harness && observer->entered &&
            !observer->entered(observer->state, target, err))
            return false;
    return true;
}

bool target_greeted(struct target *target, struct error *err)
{
    for (EACH_OBSERVER(observer, target))
        if (observer->greeted && !observer->greeted(observer->state, target, err))
            return false;
    return true;
}

bool target_run(struct target *target, uint64_t ops, uint32_t flags, struct wire_batch *batch,
                struct error *err)
{
    for (EACH_OBSERVER(observer, target))
        flags |= observer->run_flags;
    bool reads_clock = (flags & WIRE_RUN_CLOCK) && !target->type->has_harness;
    *batch =
        (struct wire_batch){.iterations = ops, .clock_ghz = {reads_clock ? arch_clock_ghz() : 0}};
    result_free(&target->latest);
    uint64_t start_ns = clock_now();
    bool ok = target->type->run(target, ops, flags, batch, err);
    target->call_ns = clock_now() - start_ns;
    if (reads_clock)
        batch->clock_ghz[1] = arch_clock_ghz();
    return ok && !target->type->fresh_process ? true : is_one_build(target, ok, err);
}

static void timing_add(struct timing *timing, const struct wire_batch *batch)
{
    timing->iterations += batch->iterations;
    timing->timed_ns += batch->timed_ns;
    timing->wall_ns += batch->stop_ns - batch->start_ns;
    timing->pauses += batch->pauses;
    timing->allocations += batch->allocations;
    timing->allocated_bytes += batch->allocated_bytes;
    double ns = (double)batch->timed_ns / (double)batch->iterations;
    timing->best_ns = timing->best_ns > 0 ? fmin(timing->best_ns, ns) : ns;
}

/* A peak is the highest of all, a rate is averaged over time, and all else over iterations. */
static void add_to_means(struct target *target, const struct wire_batch *batch)
{
    const struct timing *timing = &target->timing;
    for (size_t i = 0; i < target->latest.count; i++) {
        const struct measurement *latest = &target->latest.values[i];
        const char *per = strrchr(latest->unit, '/');
        bool is_rate = per ? strcmp(per, "/s") == 0 : strcmp(latest->unit, "cpu-percent") == 0;
        double mean = 0, share = is_rate ? (double)batch->timed_ns / (double)timing->timed_ns
                                         : (double)batch->iterations / (double)timing->iterations;
        result_get(&target->result, latest->unit, &mean);
        result_set(&target->result, latest->unit,
                   strcmp(latest->unit, "peak-RSS-bytes") == 0
                       ? fmax(mean, latest->value)
                       : mean + share * (latest->value - mean));
    }
}

void target_record(struct target *target, const struct wire_batch *batch, bool kept)
{
    if (kept) {
        timing_add(&target->timing, batch);
        add_to_means(target, batch);
        notes_extend(&target->result.notes, &target->latest.notes);
    } else {
        target->timing.warm_up_ops += batch->iterations;
    }
    for (EACH_OBSERVER(observer, target))
        if (observer->batch)
            observer->batch(observer->state, batch, kept);
}

/* A fixed batch needs no warm-up to find its size, and cannot outgrow the time spent around it. */
static bool run_paced(struct target *target, struct benchtime benchtime, bool keeps,
                      struct timing *all, struct error *err)
{
    bool fixed = job_has_fixed_batch(&target->job);
    struct pace pace = pace_start(benchtime, job_threads(&target->job));
    for (pace.warm |= fixed; pace.next;) {
        struct wire_batch batch;
        if (!target_run(target, pace.next, 0, &batch, err))
            return false;
        pace.next = batch.iterations;
        uint64_t wall_ns = fixed ? target->call_ns : batch.stop_ns - batch.start_ns;
        target_record(target, &batch, pace_record(&pace, batch.timed_ns, wall_ns) && keeps);
        timing_add(all, &batch);
    }
    return true;
}

bool target_warm_up(struct target *target, struct benchtime benchtime, struct error *err)
{
    return run_paced(target, benchtime, false, &(struct timing){0}, err);
}

bool target_measure(struct target *target, struct benchtime benchtime, struct error *err)
{
    struct timing all = {0};
    if (!run_paced(target, benchtime, true, &all, err))
        return false;
    target->timing.best_ns = all.best_ns; /* short batches are the likeliest to be undisturbed */
    return true;
}

bool target_finish(struct target *target, struct result *result, struct error *err)
{
    for (EACH_OBSERVER(observer, target))
        if (target->type->has_harness && observer->leaving &&
            !observer->leaving(observer->state, target, err))
            return false;
    bool ok = is_one_build(target, !target->type->finish || target->type->finish(target, err), err);
    if (!result)
        return ok;
    result->iterations =
        target->result.iterations ? target->result.iterations : target->timing.iterations;
    gbench_run_free(result->gbench);
    result->gbench = target->result.gbench;
    target->result.gbench = NULL;
    for (size_t i = 0; i < target->result.count; i++)
        result_set(result, target->result.values[i].unit, target->result.values[i].value);
    notes_extend(&result->notes, &target->result.notes);
    return ok;
}

void target_close(struct target *target)
{
    if (target->state)
        target->type->close(target);
    target->state = NULL;
    target->pid = 0;
    result_free(&target->latest);
    result_free(&target->result);
}

bool target_pass(const struct job *job, struct launch launch, struct benchtime benchtime,
                 struct error *err)
{
    struct target target;
    launch.extra_pass = true;
    bool ok = target_open(&target, job, &launch, err) && target_measure(&target, benchtime, err) &&
              target_finish(&target, NULL, err);
    target_close(&target);
    return ok;
}

void target_confine(struct target *target, const cpu_set_t *cpus)
{
    target->job.cpus = *cpus;
    if (target->pid > 0)
        sched_setaffinity(target->pid, sizeof *cpus, cpus);
}

void target_freeze(const struct target *target, bool frozen)
{
    if (target->pid > 0)
        kill(-target->pid, frozen ? SIGSTOP : SIGCONT);
}
