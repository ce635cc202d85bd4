/* -counters: the first group rides on the timed pass, and the rest get passes of their own. */
#include "base/memory.h"
#include "runner/instruments/counting/pass.h"

#include <sys/param.h>

struct counting {
    const struct run_options *options;
    const struct job *job;
    const struct pmu *pmu; /* that the plan is for */
    struct tally tally;
    struct counting_pass pass;
    bool rides; /* on the timed pass */
    struct notes job_notes;
    struct model *callgrind;
};

static bool plan_for(struct counting *counting, const struct pmu *pmu, struct error *err)
{
    if (pmu == counting->pmu)
        return true;
    counting->pmu = pmu;
    if (!tally_plan(&counting->tally, pmu, err))
        return false;
    bool needed =
        tally_awaits(&counting->tally, FROM_CALLGRIND) || counting->options->profiles.count_path;
    if (needed && !counting->callgrind)
        counting->callgrind =
            model_new(counting->options, tally_wants_misses(&counting->tally), err);
    return !needed || counting->callgrind;
}

/* cperf can neither move such a process to one core type, nor start it again. */
static bool plan_for_foreign(struct counting *counting, const struct pmu *pmu, bool straddles,
                             struct error *err)
{
    static const struct pmu straddled = {
        .why_not = {"the process moves between the core types of a hybrid CPU; keep it on one "
                    "with taskset"}};
    counting->tally.without_callgrind = "without a PMU only callgrind could count this, and it "
                                        "cannot attach to a running process";
    model_free(counting->callgrind);
    counting->callgrind = NULL;
    counting->pmu = NULL;
    return plan_for(counting, straddles ? &straddled : pmu, err);
}

static bool begin(void *state, struct job *job, struct error *err)
{
    struct counting *counting = state;
    const struct target_type *type = job->program->type;
    counting->job = job;
    counting->tally.unit_prefix = type->unit_prefix;
    if (type->opaque) {
        if (counting->tally.asked && counting->tally.events.count)
            notes_add(&counting->job_notes, "%s gives no counters.", type->noun);
        return true;
    }
    const struct pmu *pmu = tally_find_pmu(&counting->tally, &job->cpus);
    cpu_set_t narrowed = job->cpus;
    pmu_narrow(pmu, &narrowed);
    bool straddles = !CPU_EQUAL(&narrowed, &job->cpus);
    if (type->foreign)
        return plan_for_foreign(counting, pmu, straddles, err);
    if (straddles) {
        notes_add(&counting->job_notes,
                  "this CPU is hybrid, so benchmarks run on its %d %s CPUs; -pin chooses another",
                  CPU_COUNT(&narrowed), pmu->core_type);
        job->cpus = narrowed;
        if (job->options->cpus.count == 0)
            job->threads = (unsigned)CPU_COUNT(&narrowed);
    }
    return plan_for(counting, pmu, err);
}

static void add_pass(struct counting *counting, struct launch *launch)
{
    launch->observers[launch->observer_count++] =
        counting_pass_start(&counting->pass, &counting->tally, counting->job);
}

static void observe(void *state, struct launch *launch)
{
    struct counting *counting = state;
    const struct target_type *type = counting->job->program->type;
    tally_restart(&counting->tally);
    /* A sampler needs a slot too, and its interrupts would show in a loop's counts. */
    counting->rides = tally_wants_run(&counting->tally) && !type->opaque &&
                      !(counting->options->profiles.cpu_path && type->has_harness);
    if (counting->rides)
        add_pass(counting, launch);
}

static bool count_natively(struct counting *counting, const struct timing *timing,
                           struct notes *notes, struct error *err)
{
    if (counting->rides)
        counting_pass_deliver(&counting->pass, &counting->tally);
    struct benchtime as_timed = counting->options->benchtime.ns
                                    ? (struct benchtime){.ns = MAX(timing->timed_ns, 1)}
                                    : (struct benchtime){.iterations = timing->iterations};
    while (tally_wants_run(&counting->tally)) {
        if (counting->job->program->type->foreign)
            notes_add(notes, "These counters do not fit on the PMU together, so the load is sent "
                             "again for the rest.");
        struct launch launch = {0};
        add_pass(counting, &launch);
        if (!target_pass(counting->job, launch, as_timed, err))
            return false;
        counting_pass_deliver(&counting->pass, &counting->tally);
    }
    return true;
}

static void count_by_callgrind(struct counting *counting, const struct timing *timing,
                               struct notes *notes)
{
    struct model_counts counts;
    struct error why_not;
    if (model_count(counting->callgrind, counting->job, timing, &counts, notes, &why_not))
        tally_take_model(&counting->tally, &counts);
    else if (tally_awaits(&counting->tally, FROM_CALLGRIND))
        tally_drop_model(&counting->tally, why_not.text);
    else
        notes_add(notes, "-countprofile leaves out %s: %s", counting->job->benchmark->name,
                  why_not.text);
}

static bool report(void *state, const struct timing *timing, struct result *result,
                   struct error *err)
{
    struct counting *counting = state;
    notes_extend(&result->notes, &counting->job_notes);
    if (counting->job->program->type->opaque)
        return true;
    notes_extend(&result->notes, &counting->tally.plan_notes); /* they explain any later ones */
    if (!count_natively(counting, timing, &result->notes, err))
        return false;
    if (counting->callgrind)
        count_by_callgrind(counting, timing, &result->notes);
    tally_report(&counting->tally, counting->callgrind ? model_version(counting->callgrind) : NULL,
                 result);
    return true;
}

static void end(void *state)
{
    struct counting *counting = state;
    counting_pass_close(&counting->pass);
    notes_free(&counting->job_notes);
    if (counting->callgrind)
        model_end_job(counting->callgrind);
}

static bool finish(void *state, struct profile_file *file, struct notes *notes, struct error *err)
{
    struct counting *counting = state;
    return !counting->callgrind || model_finish(counting->callgrind, file, notes, err);
}

static void counting_free(void *state)
{
    struct counting *counting = state;
    end(counting);
    model_free(counting->callgrind);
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
    return plan_for(counting, tally_find_pmu(&counting->tally, cpus), err) ? INSTRUMENT_OK
                                                                           : INSTRUMENT_FAILED;
}

enum instrument_status counting_instrument(const struct run_options *options,
                                           struct instrument *instrument, struct error *err)
{
    struct counting *counting = xcalloc(1, sizeof *counting);
    counting->options = options;
    enum instrument_status status = prepare(counting, err);
    if (status != INSTRUMENT_OK) {
        counting_free(counting);
        return status;
    }
    *instrument = (struct instrument){counting, begin, observe, report, end, finish, counting_free};
    return INSTRUMENT_OK;
}
