/* -counters: the first group rides on the timed pass, and the rest get passes of their own. */
#include "base/memory.h"
#include "runner/instruments/counting/pass.h"
#include "runner/instruments/trace/tracing.h"

#include <sys/param.h>

struct counting {
    const struct run_options *options;
    const struct job *job;
    struct tally tally;
    struct counting_pass pass;
    bool rides;           /* on the timed pass */
    bool seldom_switches; /* as the job's last count showed */
    struct notes job_notes;
    struct tracing tracing;
};

static bool plan_for(struct counting *counting, const struct pmu *pmu, struct error *err)
{
    return pmu == counting->tally.pmu || tally_plan(&counting->tally, pmu, err);
}

static bool plan_for_foreign(struct counting *counting, const struct pmu *pmu, struct error *err)
{
    counting->tally.without_tracer = "without a PMU only the tracer could count this, and cperf "
                                     "traces only processes that it started";
    return tally_plan(&counting->tally, pmu, err);
}

/* Only the tracer counts exactly enough to take a short run from a long one. */
static bool plan_for_opaque(struct counting *counting, struct error *err)
{
    static const struct pmu unused = {
        .why_not = {
            "only the tracer counts a Go test binary, and with GOMAXPROCS=1 unless -cpu is given"}};
    counting->tally.only_tracer = unused.why_not.text;
    return plan_for(counting, &unused, err);
}

/* A harness reads one group, and so one PMU. */
static void keep_to_core_type(struct counting *counting, const struct pmu *pmu, struct job *job)
{
    cpu_set_t narrowed = job->cpus;
    pmu_narrow(pmu, &narrowed);
    if (CPU_EQUAL(&narrowed, &job->cpus))
        return;
    notes_add(&counting->job_notes,
              "this CPU is hybrid, so benchmarks run on its %d %s CPUs; -pin chooses another",
              CPU_COUNT(&narrowed), pmu->core_type);
    job->cpus = narrowed;
    if (job->options->cpus.count == 0)
        job->threads = (unsigned)CPU_COUNT(&narrowed);
}

static bool begin(void *state, struct job *job, struct error *err)
{
    struct counting *counting = state;
    const struct target_type *type = job->program->type;
    counting->job = job;
    counting->seldom_switches = false;
    counting->tally.unit_prefix = type->unit_prefix;
    if (type->opaque)
        return plan_for_opaque(counting, err);
    const struct pmu *pmu = tally_find_pmu(&counting->tally, &job->cpus, !type->has_harness);
    if (type->has_harness)
        keep_to_core_type(counting, pmu, job);
    return type->foreign ? plan_for_foreign(counting, pmu, err) : plan_for(counting, pmu, err);
}

static void add_pass(struct counting *counting, struct launch *launch)
{
    launch->observers[launch->observer_count++] =
        counting_pass_start(&counting->pass, &counting->tally, counting->job);
}

/* A guest's kernel reprograms the PMU at each context switch, and each step of that traps. */
static bool may_slow_the_work(const struct counting *counting)
{
    const struct tally *tally = &counting->tally;
    return tally->pmu->cpu.is_guest && tally_awaits(tally, FROM_PMU) && !counting->seldom_switches;
}

static void observe(void *state, struct launch *launch)
{
    struct counting *counting = state;
    const struct target_type *type = counting->job->program->type;
    tally_restart(&counting->tally);
    /* A sampler needs a slot too, and its interrupts would show in a loop's counts. */
    counting->rides = tally_wants_run(&counting->tally) && !may_slow_the_work(counting) &&
                      !(counting->options->profiles.cpu_path && type->has_harness);
    if (counting->rides)
        add_pass(counting, launch);
}

static void deliver(struct counting *counting)
{
    counting_pass_deliver(&counting->pass, &counting->tally);
    if (members_have_hardware(&counting->pass.members))
        counting->seldom_switches = counting_pass_seldom_switched(&counting->pass);
}

/*
 * It runs as many ops as were timed, so that the sides of `ab` count the same. Where the timed pass
 * had a warm-up, it has one too.
 */
static bool count_in_own_pass(struct counting *counting, const struct timing *timing,
                              struct error *err)
{
    enum { WARM_UP_SHARE = 8 };
    const struct target_type *type = counting->job->program->type;
    bool by_time = counting->options->benchtime.ns;
    struct benchtime as_timed = type->foreign && by_time
                                    ? (struct benchtime){.ns = MAX(timing->timed_ns, 1)}
                                    : (struct benchtime){.iterations = timing->iterations};
    struct launch launch = {.extra_pass = true};
    struct target target;
    struct wire_batch warm_up;
    add_pass(counting, &launch);
    bool ok = target_open(&target, counting->job, &launch, err) &&
              (!type->has_harness || !by_time ||
               target_run(&target, 1 + timing->iterations / WARM_UP_SHARE, 0, &warm_up, err)) &&
              target_measure(&target, as_timed, err) && target_finish(&target, NULL, err);
    target_close(&target);
    return ok;
}

static bool count_natively(struct counting *counting, const struct timing *timing,
                           struct notes *notes, struct error *err)
{
    if (counting->rides)
        deliver(counting);
    while (tally_wants_run(&counting->tally)) {
        if (counting->job->program->type->foreign)
            notes_add(notes, may_slow_the_work(counting)
                                 ? "A virtual PMU slows a server at each context switch, so the "
                                   "load is sent again to count."
                                 : "These counters do not fit on the PMU together, so the load is "
                                   "sent again for the rest.");
        if (!count_in_own_pass(counting, timing, err))
            return false;
        deliver(counting);
    }
    return true;
}

static void count_by_tracer(struct counting *counting, const struct timing *timing,
                            struct notes *notes)
{
    struct tally *tally = &counting->tally;
    struct tracing *tracing = &counting->tracing;
    struct trace_plan plan = {.timing = timing,
                              .branches = tally_awaits_traced(tally, PERF_COUNT_HW_BRANCH_MISSES),
                              .caches = tally_awaits_traced(tally, PERF_COUNT_HW_CACHE_MISSES)};
    struct trace_result counts;
    if (tracing_count(tracing, counting->job, plan, &counts)) {
        if (tally_awaits_traced(tally, PERF_COUNT_HW_INSTRUCTIONS))
            tracing_add_notes(tracing, counting->job, &counts, notes);
        tally_take_traced(tally, &counts);
    } else if (tally_awaits(tally, FROM_TRACER)) {
        tally_drop_traced(tally, tracing->failure.text);
    } else {
        notes_add(notes, "-countprofile leaves out %s: %s", counting->job->benchmark->name,
                  tracing->failure.text);
    }
}

static bool report(void *state, const struct timing *timing, struct result *result,
                   struct error *err)
{
    struct counting *counting = state;
    notes_extend(&result->notes, &counting->job_notes);
    notes_extend(&result->notes, &counting->tally.plan_notes); /* they explain any later ones */
    if (!count_natively(counting, timing, &result->notes, err))
        return false;
    if (counting->tracing.profile || tally_awaits(&counting->tally, FROM_TRACER))
        count_by_tracer(counting, timing, &result->notes);
    tally_report(&counting->tally, result);
    return true;
}

static void end(void *state)
{
    struct counting *counting = state;
    counting_pass_close(&counting->pass);
    notes_free(&counting->job_notes);
    tracing_end_job(&counting->tracing);
}

static bool finish(void *state, struct profile_file *file, struct notes *notes, struct error *err)
{
    struct counting *counting = state;
    return tracing_finish(&counting->tracing, file, notes, err);
}

static void counting_free(void *state)
{
    struct counting *counting = state;
    end(counting);
    tracing_free(&counting->tracing);
    tally_free(&counting->tally);
    free(counting);
}

static enum instrument_status prepare(struct counting *counting, struct error *err)
{
    const struct run_options *options = counting->options;
    if (!tally_init(&counting->tally, &options->counters, err))
        return INSTRUMENT_MISUSED;
    if (!tracing_init(&counting->tracing, options, err))
        return INSTRUMENT_FAILED;
    cpu_set_t pinned;
    const cpu_set_t *cpus = pinned_cpus(options, &pinned);
    return plan_for(counting, tally_find_pmu(&counting->tally, cpus, false), err)
               ? INSTRUMENT_OK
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
