/* Follows a target with a sampler, and keeps what fell in the timed part of its kept batches. */
#include "runner/instruments/cpu_profile.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "counters/pmu/event.h"
#include "pprof/symbolize.h"
#include "runner/instruments/cpu_profile_log.h"
#include "runner/target/pace.h"
#include "runner/target/worker.h"

#include <inttypes.h>
#include <sys/param.h>

/* Go, the one target that profiles itself, takes only 100 samples a second. */
#define OWN_PROFILE_NS (2.0 * SECOND)

struct profiler {
    struct sampler *sampler;
    uint64_t timer_period_ns; /* 0 with perf_event */
    struct error refusal;     /* why the timer stands in */
    const char *path;
    const struct job *job;
    pid_t pid;
    struct shared_log log;
    uint64_t kept_ops, kept_ns; /* since the last commit */
    bool has_results;
};

static uint64_t kernel_tick_ns(void)
{
    struct timespec tick = {0};
    clock_getres(CLOCK_MONOTONIC_COARSE, &tick);
    return MAX((uint64_t)tick.tv_nsec, MILLISECOND);
}

static bool timer_can_serve(const char *name)
{
    struct event event;
    return !name ||
           (event_parse(name, &event, IGNORE_ERROR) && event_is_clock(&event) && !event.scoped);
}

static struct profiler *profiler_new(const struct sampling *sampling, struct error *err)
{
    struct profiler profiler = {.sampler = sampler_new(sampling, err)};
    if (!profiler.sampler && timer_can_serve(sampling->event)) {
        profiler.refusal = *err;
        uint64_t hz = sampling->hz ? sampling->hz : DEFAULT_SAMPLE_HZ;
        profiler.timer_period_ns = MAX(SECOND / hz, kernel_tick_ns());
        profiler.sampler = sampler_new_fed("CPU-time timer signal", profiler.timer_period_ns);
    }
    if (!profiler.sampler)
        return NULL;
    struct profiler *own = xcalloc(1, sizeof *own);
    *own = profiler;
    return own;
}

static void let_go(void *state)
{
    struct profiler *profiler = state;
    sampler_detach(profiler->sampler);
    shared_log_close(&profiler->log);
    profiler->kept_ops = profiler->kept_ns = 0;
}

static void profiler_free(void *state)
{
    struct profiler *profiler = state;
    shared_log_close(&profiler->log);
    sampler_free(profiler->sampler);
    free(profiler);
}

static bool is_untimed(void *state, pid_t tid, uint64_t time_ns)
{
    struct profiler *profiler = state;
    enum pause_state was = shared_log_state(&profiler->log, tid, time_ns);
    sampler_add_lost(profiler->sampler, was == WAS_FORGOTTEN);
    return was != WAS_RUNNING;
}

static bool on_attach(void *state, pid_t pid, struct error *err)
{
    struct profiler *profiler = state;
    const struct target_type *type = profiler->job->program->type;
    return type->has_harness || sampler_attach(profiler->sampler, pid,
                                               type->foreign ? ATTACH_RUNNING : ATTACH_BEFORE_EXEC,
                                               &profiler->job->cpus, err);
}

/* Attaching only now spares the set-up, and still finds the threads that it started. */
static bool on_entered(void *state, struct target *target, struct error *err)
{
    struct profiler *profiler = state;
    profiler->pid = target->pid;
    sampler_set_filter(profiler->sampler,
                       &(struct sample_filter){is_untimed, profiler, target->hello.harness_start,
                                               target->hello.harness_end});
    if (!shared_log_open(&profiler->log, job_threads(profiler->job), profiler->timer_period_ns,
                         err))
        return false;
    worker_share(target, WIRE_SLOT_SAMPLES, profiler->log.fd);
    return sampler_attach(profiler->sampler, profiler->pid, ATTACH_RUNNING, &profiler->job->cpus,
                          err);
}

static void on_poll(void *state)
{
    struct profiler *profiler = state;
    if (profiler->timer_period_ns)
        shared_log_feed(&profiler->log, profiler->pid, profiler->sampler);
    else
        sampler_poll(profiler->sampler);
}

static void commit(struct profiler *profiler)
{
    char *name = job_name(profiler->job);
    if (profiler->kept_ops)
        sampler_commit(profiler->sampler, name, profiler->kept_ops, profiler->kept_ns);
    profiler->has_results |= profiler->kept_ops > 0;
    free(name);
    let_go(profiler);
}

static void on_batch(void *state, const struct wire_batch *batch, bool kept)
{
    struct profiler *profiler = state;
    on_poll(profiler);
    (kept ? sampler_keep : sampler_drop)(profiler->sampler);
    profiler->kept_ops += kept ? batch->iterations : 0;
    profiler->kept_ns += kept ? batch->timed_ns : 0;
    if (!profiler->job->program->type->has_harness) /* the next batch attaches anew */
        commit(profiler);
}

static void observe(void *state, struct launch *launch)
{
    let_go(state);
    launch->observers[launch->observer_count++] = (struct observer){
        .state = state,
        .run_flags = WIRE_RUN_SAMPLES,
        .attach = on_attach,
        .entered = on_entered,
        .poll = on_poll,
        .batch = on_batch,
    };
}

/* The timer is the harness's, so it cannot stand in for any other target. */
static bool begin(void *state, struct job *job, struct error *err)
{
    struct profiler *profiler = state;
    profiler->job = job;
    return !profiler->timer_period_ns || job->program->type->has_harness ||
           error_set(err, "%s", profiler->refusal.text);
}

struct profile *cpu_profile_job(const struct job *job, const struct timing *timing,
                                const struct sampling *sampling, struct benchtime benchtime,
                                struct strings *warnings, struct error *err)
{
    const struct target_type *type = job->program->type;
    if (type->own_profile) {
        double op_ns = (double)timing->timed_ns / (double)timing->iterations;
        return type->own_profile(job, pace_grow(op_ns, OWN_PROFILE_NS, 1, UINT64_MAX), err);
    }
    struct profiler *profiler = profiler_new(sampling, err);
    if (!profiler)
        return NULL;
    struct job own = *job;
    struct launch launch = {0};
    struct profile *profile = NULL;
    observe(profiler, &launch);
    if (begin(profiler, &own, err) && target_pass(job, launch, benchtime, err)) {
        commit(profiler);
        profile = sampler_finish(profiler->sampler, warnings);
    }
    profiler_free(profiler);
    return profile;
}

static bool report(void *state, const struct timing *timing, struct result *result,
                   struct error *err)
{
    (void)timing, (void)err;
    struct profiler *profiler = state;
    commit(profiler);
    if (profiler->timer_period_ns)
        notes_add(&result->notes,
                  "a timer signal samples the profile, at %" PRIu64 " Hz, because cperf %s.",
                  SECOND / profiler->timer_period_ns, profiler->refusal.text);
    return true;
}

static bool finish(void *state, struct profile_file *file, struct notes *notes, struct error *err)
{
    (void)err;
    struct profiler *profiler = state;
    if (!profiler->has_results) {
        notes_add(notes, "no benchmark gave a result, so %s was not written.", profiler->path);
        return true;
    }
    struct strings warnings = {0};
    *file = (struct profile_file){profiler->path, sampler_finish(profiler->sampler, &warnings)};
    size_t sampling_warnings = warnings.count;
    profile_code_warnings(file->profile, 0, &warnings);
    for (size_t i = sampling_warnings; i < warnings.count; i++)
        strings_add(&file->profile->comments, warnings.items[i]);
    for (size_t i = 0; i < warnings.count; i++)
        notes_warn(notes, "%s.", warnings.items[i]);
    strings_free(&warnings);
    return true;
}

enum instrument_status cpu_profile_instrument(const struct run_options *options,
                                              struct instrument *instrument, struct error *err)
{
    const struct profile_options *wanted = &options->profiles;
    struct event event;
    if (!wanted->cpu_path && (wanted->event || wanted->hz)) {
        error_format(err, "-profile-%s needs -cpuprofile FILE", wanted->event ? "event" : "hz");
        return INSTRUMENT_MISUSED;
    }
    if (!wanted->cpu_path)
        return INSTRUMENT_OK;
    if (wanted->event && !event_parse(wanted->event, &event, err))
        return INSTRUMENT_MISUSED;
    if (!file_check_writable(wanted->cpu_path, err))
        return INSTRUMENT_FAILED;
    cpu_set_t pinned;
    struct sampling sampling = {wanted->event, wanted->hz, .cpus = pinned_cpus(options, &pinned)};
    struct profiler *profiler = profiler_new(&sampling, err);
    if (!profiler)
        return INSTRUMENT_FAILED;
    profiler->path = wanted->cpu_path;
    *instrument =
        (struct instrument){profiler, begin, observe, report, let_go, finish, profiler_free};
    return INSTRUMENT_OK;
}
