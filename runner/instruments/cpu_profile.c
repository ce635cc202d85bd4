/* Follows a worker with a sampler, and keeps what fell in the timed part of its kept batches. */
#include "runner/instruments/cpu_profile.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/console.h"
#include "counters/pmu/event.h"
#include "pprof/proto.h"
#include "runner/instruments/cpu_profile_log.h"

#include <inttypes.h>
#include <sys/param.h>

struct profiler {
    struct sampler *sampler;
    uint64_t timer_period_ns; /* 0 with perf_event */
    const char *path;
    const struct job *job;
    pid_t pid;
    struct shared_log log;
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
    struct error ignored;
    return !name ||
           (event_parse(name, &event, &ignored) && event_is_clock(&event) && !event.scoped);
}

/* If the timer has to stand in, `err` says why. */
static struct profiler *profiler_new(const struct sampling *sampling, struct error *err)
{
    struct profiler profiler = {.sampler = sampler_new(sampling, err)};
    if (!profiler.sampler && timer_can_serve(sampling->event)) {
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

/* Attaching only now spares the set-up, and still finds the threads that it started. */
static bool on_entered(void *state, struct worker *worker, struct error *err)
{
    struct profiler *profiler = state;
    let_go(profiler);
    profiler->pid = worker_pid(worker);
    const struct wire_hello *hello = worker_hello(worker);
    sampler_set_filter(
        profiler->sampler,
        &(struct sample_filter){is_untimed, profiler, hello->harness_start, hello->harness_end});
    return shared_log_open(&profiler->log, job_threads(profiler->job), profiler->timer_period_ns,
                           err) &&
           worker_attach(worker, WIRE_SLOT_SAMPLES, profiler->log.fd, err) &&
           sampler_attach(profiler->sampler, profiler->pid, ATTACH_RUNNING, err);
}

static void on_poll(void *state)
{
    struct profiler *profiler = state;
    if (profiler->timer_period_ns)
        shared_log_feed(&profiler->log, profiler->pid, profiler->sampler);
    else
        sampler_poll(profiler->sampler);
}

static void on_batch(void *state, const struct wire_batch *batch __attribute__((unused)), bool kept)
{
    struct profiler *profiler = state;
    on_poll(profiler);
    (kept ? sampler_keep : sampler_drop)(profiler->sampler);
}

static void observe(void *state, struct launch *launch)
{
    launch->observers[launch->observer_count++] = (struct observer){
        .state = state,
        .run_flags = WIRE_RUN_SAMPLES,
        .entered = on_entered,
        .poll = on_poll,
        .batch = on_batch,
    };
}

static void commit(struct profiler *profiler, const struct timing *timing)
{
    char *name = job_name(profiler->job);
    sampler_commit(profiler->sampler, name, timing->iterations, timing->timed_ns);
    free(name);
    profiler->has_results = true;
    let_go(profiler);
}

struct profile *cpu_profile_job(const struct job *job, const struct sampling *sampling, uint64_t ns,
                                struct error *err)
{
    struct profiler *profiler = profiler_new(sampling, err);
    if (!profiler)
        return NULL;
    profiler->job = job;
    struct launch launch = {0};
    observe(profiler, &launch);
    struct worker *worker = worker_new(job, &launch);
    struct timing timing;
    struct profile *profile = NULL;
    if (worker_enter(worker, err) &&
        timing_measure(worker, (struct benchtime){.ns = ns}, &timing, err) &&
        worker_finish(worker, err)) {
        commit(profiler, &timing);
        profile = sampler_finish(profiler->sampler, NULL);
    }
    worker_free(worker);
    profiler_free(profiler);
    return profile;
}

static bool begin(void *state, struct job *job, struct error *err __attribute__((unused)))
{
    struct profiler *profiler = state;
    profiler->job = job;
    return true;
}

static bool report(void *state, const struct timing *timing,
                   struct result *result __attribute__((unused)),
                   struct error *err __attribute__((unused)))
{
    commit(state, timing);
    return true;
}

bool cpu_profile_write(struct sampler *sampler, const char *path, struct error *err)
{
    struct strings warnings = {0};
    struct profile *profile = sampler_finish(sampler, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        warning("%s.", warnings.items[i]);
    bool ok = profile_write(profile, path, err);
    strings_free(&warnings);
    profile_free(profile);
    return ok;
}

static bool finish(void *state, struct error *err)
{
    struct profiler *profiler = state;
    if (profiler->has_results)
        return cpu_profile_write(profiler->sampler, profiler->path, err);
    note("no benchmark gave a result, so %s was not written.", profiler->path);
    return true;
}

enum instrument_status cpu_profile_check(const struct profile_options *wanted, struct error *err)
{
    struct event event;
    if (!wanted->cpu_path && (wanted->event || wanted->hz)) {
        error_format(err, "-profile-%s needs -cpuprofile FILE", wanted->event ? "event" : "hz");
        return INSTRUMENT_MISUSED;
    }
    if (wanted->event && !event_parse(wanted->event, &event, err))
        return INSTRUMENT_MISUSED;
    return !wanted->cpu_path || file_check_writable(wanted->cpu_path, err) ? INSTRUMENT_OK
                                                                           : INSTRUMENT_FAILED;
}

enum instrument_status cpu_profile_instrument(const struct run_options *options,
                                              struct instrument *instrument, struct error *err)
{
    const struct profile_options *wanted = &options->profiles;
    enum instrument_status status = cpu_profile_check(wanted, err);
    if (status != INSTRUMENT_OK || !wanted->cpu_path)
        return status;
    struct profiler *profiler = profiler_new(&(struct sampling){wanted->event, wanted->hz}, err);
    if (!profiler)
        return INSTRUMENT_FAILED;
    if (profiler->timer_period_ns)
        note("a timer signal samples the profile, at %" PRIu64 " Hz, because cperf %s.",
             SECOND / profiler->timer_period_ns, err->text);
    profiler->path = wanted->cpu_path;
    *instrument = (struct instrument){.state = profiler,
                                      .begin = begin,
                                      .observe = observe,
                                      .report = report,
                                      .end = let_go,
                                      .finish = finish,
                                      .free = profiler_free};
    return INSTRUMENT_OK;
}
