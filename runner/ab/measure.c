/* Runs pairs until there are enough. */
#include "runner/ab/measure.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "runner/ab/pair.h"
#include "runner/target/provenance.h"

static bool wants_pair(const struct ab_options *options, struct comparison *comparison,
                       uint64_t start)
{
    if (comparison->pair_count < (options->run.count ? options->run.count : 10))
        return true;
    if (options->precision == 0 || comparison_is_precise(comparison, options->alpha))
        return false;
    if (clock_now() - start < (options->max_time_ns ? options->max_time_ns : 60 * SECOND))
        return true;
    notes_add(&comparison->notes,
              "%s: -max-time ran out before the interval settled within -precision.",
              comparison->name);
    return false;
}

static bool run_pairs(struct paired_job *paired, struct pair_series *series,
                      struct comparison *comparison, struct error *err)
{
    struct pair_plan plan = {.length = paired->options->run.benchtime};
    if (!plan.length.ns && !plan.length.iterations)
        plan.length.ns = 100 * MILLISECOND;
    for (int side = OLD; side < SIDES; side++) {
        provenance_notes(&paired->jobs[side], &comparison->notes);
        series->at_fault = side;
        if (!instruments_begin(&paired->instruments[side], &paired->jobs[side], err))
            return false;
        plan.jobs[side] = paired->jobs[side];
    }
    for (uint64_t start = clock_now(); wants_pair(paired->options, comparison, start);) {
        struct result_pair *pair = ARRAY_PUSH(comparison->pairs, comparison->pair_count);
        if (!pair_run(series, &plan, pair, err))
            return false;
        for (int side = OLD; side < SIDES; side++)
            notes_extend(&comparison->notes, &pair->sides[side].notes);
    }
    return true;
}

void paired_job_measure(struct paired_job *paired, struct comparison *comparison)
{
    struct pair_series series = {
        .instruments = paired->instruments, .loaded = paired->loaded, .random = clock_now()};
    struct error cause;
    comparison->precision = paired->options->precision;
    if (run_pairs(paired, &series, comparison, &cause)) {
        comparison_summarize(comparison, paired->options->alpha);
    } else {
        comparison->status = series.skipped ? SIDE_SKIPPED : SIDE_FAILED;
        comparison->side = series.at_fault;
        comparison->message = secrets_mask_message(cause.text);
    }
    for (int side = OLD; side < SIDES; side++)
        instruments_end(&paired->instruments[side]);
    paired->timing = series.latest.timing;
}
