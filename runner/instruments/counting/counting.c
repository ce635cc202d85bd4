/* -counters for benchmarks: the first group rides on the timed pass, the rest get their own. */
#include "base/memory.h"
#include "cli/console.h"
#include "runner/instruments/counting/pass.h"
#include "runner/instruments/counting/units.h"

#include <sys/param.h>

struct counting {
    const struct run_options *options;
    const struct job *job;
    const struct pmu *pmu; /* that the plan is for */
    struct tally tally;
    struct counting_pass pass;
    bool rides; /* on the timed pass */
    struct model *model;
};

static bool plan_for(struct counting *counting, const cpu_set_t *cpus, struct error *err)
{
    const struct pmu *pmu = tally_find_pmu(&counting->tally, cpus);
    if (pmu == counting->pmu)
        return true;
    counting->pmu = pmu;
    if (!tally_plan(&counting->tally, pmu, err))
        return false;
    bool needs_model =
        tally_awaits(&counting->tally, FROM_CALLGRIND) || counting->options->profiles.count_path;
    if (needs_model && !counting->model)
        counting->model = model_new(counting->options, tally_wants_misses(&counting->tally), err);
    return !needs_model || counting->model;
}

static bool begin(void *state, struct job *job, struct error *err)
{
    struct counting *counting = state;
    counting->job = job;
    if (!plan_for(counting, &job->cpus, err))
        return false;
    int allowed = CPU_COUNT(&job->cpus);
    pmu_narrow(counting->pmu, &job->cpus);
    if (CPU_COUNT(&job->cpus) == allowed)
        return true;
    note("this CPU is hybrid, so benchmarks run on its %d %s CPUs; -pin chooses another",
         CPU_COUNT(&job->cpus), counting->pmu->core_type);
    if (job->options->cpus.count == 0)
        job->threads = (unsigned)CPU_COUNT(&job->cpus);
    return true;
}

static void observe(void *state, struct launch *launch)
{
    struct counting *counting = state;
    struct tally *tally = &counting->tally;
    tally_restart(tally);
    /* A sampler needs a slot too, and its interrupts would be counted. */
    counting->rides = tally_wants_run(tally) && !counting->options->profiles.cpu_path;
    if (counting->rides)
        launch->observers[launch->observer_count++] =
            counting_pass_start(&counting->pass, tally, tally_next_group(tally));
}

static bool run_own_pass(struct counting *counting, struct benchtime benchtime, struct error *err)
{
    struct tally *tally = &counting->tally;
    struct launch launch = {
        .observers = {counting_pass_start(&counting->pass, tally, tally_next_group(tally))},
        .observer_count = 1,
    };
    struct timing unused;
    struct worker *worker = worker_new(counting->job, &launch);
    bool ok = worker_enter(worker, err) && timing_measure(worker, benchtime, &unused, err) &&
              worker_finish(worker, err);
    worker_free(worker);
    if (ok)
        counting_pass_deliver(&counting->pass, tally);
    return ok;
}

static bool count_natively(struct counting *counting, const struct timing *timing,
                           struct error *err)
{
    if (counting->rides)
        counting_pass_deliver(&counting->pass, &counting->tally);
    struct benchtime as_timed = counting->options->benchtime.ns
                                    ? (struct benchtime){.ns = MAX(timing->timed_ns, 1)}
                                    : (struct benchtime){.iterations = timing->iterations};
    while (tally_wants_run(&counting->tally))
        if (!run_own_pass(counting, as_timed, err))
            return false;
    return true;
}

static void count_by_model(struct counting *counting, const struct timing *timing)
{
    struct model_counts counts;
    struct error why_not;
    if (model_count(counting->model, counting->job, timing, &counts, &why_not))
        tally_take_model(&counting->tally, &counts);
    else if (tally_awaits(&counting->tally, FROM_CALLGRIND))
        tally_drop_model(&counting->tally, why_not.text);
    else
        note("-countprofile leaves out %s: %s", counting->job->benchmark->name, why_not.text);
}

static bool report(void *state, const struct timing *timing, struct result *result,
                   struct error *err)
{
    struct counting *counting = state;
    if (!count_natively(counting, timing, err))
        return false;
    if (counting->model)
        count_by_model(counting, timing);
    units_report(&counting->tally, counting->model ? model_version(counting->model) : NULL, result);
    return true;
}

static void end(void *state)
{
    struct counting *counting = state;
    counting_pass_close(&counting->pass);
    if (counting->model)
        model_end_job(counting->model);
}

static void describe(void *state, struct buffer *out)
{
    const struct counting *counting = state;
    buffer_puts(out, buffer_text(&counting->tally.sources));
}

static bool finish(void *state, struct error *err)
{
    struct counting *counting = state;
    return !counting->model || model_finish(counting->model, err);
}

static void counting_free(void *state)
{
    struct counting *counting = state;
    if (counting->model)
        model_free(counting->model);
    tally_free(&counting->tally);
    free(counting);
}

static enum instrument_status prepare(struct counting *counting, struct error *err)
{
    const struct run_options *options = counting->options;
    if (!tally_init(&counting->tally, &options->counters, err))
        return INSTRUMENT_MISUSED;
    cpu_set_t pinned;
    CPU_ZERO(&pinned);
    if (options->pin != NOT_PINNED)
        CPU_SET((size_t)options->pin, &pinned);
    const cpu_set_t *cpus = options->pin != NOT_PINNED ? &pinned : NULL;
    return plan_for(counting, cpus, err) ? INSTRUMENT_OK : INSTRUMENT_FAILED;
}

enum instrument_status counting_instrument(const struct run_options *options,
                                           struct instrument *instrument, struct error *err)
{
    struct counting *counting = xcalloc(1, sizeof *counting);
    counting->options = options;
    enum instrument_status status = prepare(counting, err);
    if (status != INSTRUMENT_OK || (counting->tally.plan.count == 0 && !counting->model)) {
        counting_free(counting);
        return status;
    }
    *instrument =
        (struct instrument){counting, begin, observe, report, end, describe, finish, counting_free};
    return INSTRUMENT_OK;
}
