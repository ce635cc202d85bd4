/* Hands each comparison to the analysis, with profiles that were just taken or were saved. */
#include "runner/explain/explain.h"

#include "analysis/explain/explain.h"
#include "base/clock.h"
#include "base/memory.h"
#include "counters/pmu/cpu.h"
#include "counters/pmu/plan.h"
#include "counters/pmu/pmu.h"
#include "runner/ab/sides.h"
#include "runner/explain/profiles.h"
#include "runner/explain/saved.h"

#include <sys/param.h>

enum { ALONE_PAIRS = 4, ALONE_MS = 50 };

#define PMU_EVENTS "page-faults,cycles,instructions,branch-misses,cache-misses"

struct explainer {
    const struct ab_listener *listener;
    struct report *report;
    struct binaries binaries;
    struct job_profiles taken[SIDES]; /* under -col the base is the same job again and again */
};

static void cut_checkout(char *file, const struct job *jobs)
{
    for (int side = OLD; jobs && side < SIDES; side++) {
        const char *root = jobs[side].program ? jobs[side].program->checkout : NULL;
        if (root && starts_with(file, root) && file[strlen(root)] == '/')
            memmove(file, file + strlen(root) + 1, strlen(file) - strlen(root));
    }
}

/* A checkout is gone when the report is read, so its files are named as git names them. */
static void name_files(struct explanation *explanation, const struct job *jobs)
{
    for (size_t i = 0; i < explanation->finding_count; i++)
        cut_checkout(explanation->findings[i].file, jobs);
    for (size_t i = 0; i < explanation->places.count; i++)
        cut_checkout(explanation->places.rows[i].file, jobs);
    for (size_t i = 0; i < explanation->library_calls.count; i++)
        cut_checkout(explanation->library_calls.rows[i].file, jobs);
}

/* Takes over the notes. */
static bool add_explanation(struct explainer *explainer, const struct ab_event *event,
                            const struct side_profiles profiles[SIDES], struct strings notes,
                            struct error *err)
{
    struct report *report = explainer->report;
    struct explanation *explanation = ARRAY_PUSH(report->benchmarks, report->count);
    *explanation = (struct explanation){
        .measured = *event->comparison, .alone = report->alone, .notes = notes};
    if (event->comparison->status == COMPARED &&
        !explain(explanation, profiles, &explainer->binaries, err))
        return false;
    name_files(explanation, event->jobs);
    return explainer->listener->finished(explainer->listener->context, event, err);
}

/* A count that repeats stands in one pair. One that varies gets a pair a part, for an interval. */
static void add_instructions(struct comparison *comparison, const struct job_profiles taken[SIDES],
                             int first, const char *source, double alpha)
{
    const char *unit = "instructions/op";
    if (!taken[first].counts || !taken[NEW].counts || comparison_unit(comparison, unit))
        return;
    const struct trace_result *traced[] = {&taken[first].traced, &taken[NEW].traced};
    size_t parts = MIN(traced[OLD]->part_count, traced[NEW]->part_count);
    bool varies = trace_varies(traced[OLD]) || trace_varies(traced[NEW]);
    if (varies)
        notes_add(&comparison->notes, "%s: " TRACE_VARIES, comparison->name);
    for (size_t i = 0; i < (varies ? MIN(parts, comparison->pair_count) : 1); i++)
        for (int side = first; side < SIDES; side++) {
            struct result *result = &comparison->pairs[i].sides[side];
            result_set(result, unit, varies ? traced[side]->parts[i] : traced[side]->instructions);
            result_describe(result, unit, source, NULL);
        }
    comparison_summarize(comparison, alpha);
}

static bool profile_and_explain(void *context, const struct ab_event *event, struct error *err)
{
    struct explainer *explainer = context;
    struct comparison *comparison = event->comparison;
    struct side_profiles profiles[SIDES] = {0};
    struct strings notes = {0};
    int first = explainer->report->alone ? NEW : OLD;
    for (int side = first; side < SIDES && comparison->status == COMPARED; side++) {
        struct job_profiles *own = &explainer->taken[side];
        const struct paired_unit *allocations = comparison_unit(comparison, "allocs/op");
        job_profiles_take(own, &event->jobs[side], event->timing, comparison->has_rare_cost,
                          allocations && allocations->values[side] > 0 ? allocations->values[side]
                                                                       : 0);
        profiles[side] = (struct side_profiles){.counts = own->counts,
                                                .samples = own->samples,
                                                .heap = own->heap,
                                                .stalls = &own->traced.stalls,
                                                .denormals = own->traced.denormals,
                                                .counts_l2_misses = cpu_cache_misses_are_l2()};
        for (size_t i = 0; i < own->notes.count; i++)
            strings_add_once(&notes, own->notes.items[i]);
    }
    if (interrupt_signal()) {
        strings_free(&notes);
        return error_set(err, "interrupted");
    }
    if (comparison->status == COMPARED)
        add_instructions(comparison, explainer->taken, first,
                         trace_source(event->jobs->options->counters.source),
                         explainer->report->alpha);
    return add_explanation(explainer, event, profiles, notes, err);
}

/* Without a PMU, the profiles give what the hardware's events would. */
static enum instrument_status explain_programs(struct explainer *explainer,
                                               struct ab_options options, struct paired_run *run,
                                               struct error *err)
{
    bool has_pmu = options.run.counters.source != SOURCE_MODEL && pmu_find(NULL)->usable;
    options.more_events = !has_pmu                           ? "page-faults"
                          : plan_has_topdown(pmu_find(NULL)) ? PMU_EVENTS ",topdown"
                                                             : PMU_EVENTS;
    /* One build is measured against itself, for the pairs' defence against a busy machine. */
    options.alone = explainer->report->alone;
    if (options.alone && !options.run.count)
        options.run.count = ALONE_PAIRS;
    if (options.alone && !options.run.benchtime.ns && !options.run.benchtime.iterations)
        options.run.benchtime.ns = ALONE_MS * MILLISECOND;
    struct ab_listener own = {explainer, profile_and_explain, explainer->listener->progress};
    enum instrument_status status = ab_measure(&options, &own, run, err);
    job_profiles_free(&explainer->taken[OLD]);
    job_profiles_free(&explainer->taken[NEW]);
    return status;
}

static enum instrument_status explain_saved(struct explainer *explainer,
                                            const struct ab_options *options,
                                            struct paired_run *run, struct error *err)
{
    struct saved_profiles saved = {0};
    *run = (struct paired_run){.alpha = options->alpha, .gate = options->gate};
    enum instrument_status status = saved_profiles_open(&saved, options, &explainer->binaries, err);
    for (size_t i = 0; status == INSTRUMENT_OK && i < saved.pair_count && !run->interrupted; i++) {
        struct ab_event event = {.comparison = ARRAY_PUSH(run->comparisons, run->count)};
        struct side_profiles profiles[SIDES];
        struct strings notes = {0};
        saved_profiles_compare(&saved, i, event.comparison, profiles, &notes);
        comparison_summarize(event.comparison, options->alpha);
        if (!add_explanation(explainer, &event, profiles, notes, err))
            status = INSTRUMENT_FAILED;
        run->interrupted = interrupt_signal();
    }
    paired_run_conclude(run);
    saved_profiles_close(&saved);
    return status;
}

enum instrument_status explain_sides(const struct ab_options *options,
                                     const struct ab_listener *listener, struct paired_run *run,
                                     struct report *report, struct error *err)
{
    *report = (struct report){.alpha = options->alpha, .with_cpu = options->run.cpus.count > 1};
    report->alone = !sides_are_profiles(&options->sides) && sides_name_one(&options->sides);
    if (report->alone && options->gate->count) {
        error_format(err, "-fail-above needs two sides to compare");
        return INSTRUMENT_MISUSED;
    }
    struct explainer explainer = {.listener = listener, .report = report};
    enum instrument_status status = sides_are_profiles(&options->sides)
                                        ? explain_saved(&explainer, options, run, err)
                                        : explain_programs(&explainer, *options, run, err);
    binaries_free(&explainer.binaries);
    if (report->count > run->count) /* the run dropped a comparison that could not be reported */
        status = INSTRUMENT_FAILED;
    return status;
}
