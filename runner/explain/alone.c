/* Runs one build as `cperf run` does, and passes each benchmark's results on. */
#include "runner/explain/alone.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "runner/ab/sides.h"
#include "runner/run/run.h"

enum { DEFAULT_RUNS = 3, DEFAULT_MS = 100 };

struct lone_run {
    const struct ab_listener *listener;
    const struct run_options *options;
    struct paired_run *run;
    const char *label;
    size_t job;                   /* the number of the last one that was passed on, from 1 */
    struct comparison comparison; /* of the current job */
    bool stopped;
};

static bool note_selection(void *context, const struct program *program,
                           const struct selection *selection, struct error *err)
{
    (void)err;
    struct lone_run *lone = context;
    for (size_t i = 0; lone->options->list && i < selection->count; i++)
        strings_add(&lone->run->names, program->benchmarks[selection->indexes[i]].name);
    return true;
}

static bool pass_on(struct lone_run *lone, const struct run_event *event, struct error *err)
{
    struct paired_run *run = lone->run;
    struct comparison *comparison = ARRAY_PUSH(run->comparisons, run->count);
    *comparison = lone->comparison;
    lone->comparison = (struct comparison){0};
    comparison->name = xstrdup(event->job->benchmark->name);
    comparison->threads = event->job->threads;
    comparison->side = NEW;
    for (int side = OLD; side < SIDES; side++)
        comparison->labels[side] = xstrdup(lone->label);
    comparison_summarize(comparison, run->alpha);
    struct job jobs[SIDES] = {*event->job, *event->job};
    struct ab_event finished = {comparison, jobs, event->timing};
    lone->stopped =
        interrupt_signal() || !lone->listener->finished(lone->listener->context, &finished, err);
    if (lone->stopped)
        comparison_free(&run->comparisons[--run->count]);
    return !lone->stopped;
}

/* A benchmark's first failure is its result. */
static bool take_event(void *context, const struct run_event *event, struct error *err)
{
    struct lone_run *lone = context;
    struct comparison *comparison = &lone->comparison;
    size_t count = lone->options->count, job = (event->step + count - 1) / count;
    if (event->kind == RUN_STARTS && lone->listener->progress)
        lone->listener->progress(job, event->steps / count, 0);
    if (event->kind == RUN_STARTS || job == lone->job)
        return true;
    notes_extend(&comparison->notes, &event->result->notes);
    if (event->kind == RUN_PASSED) {
        struct result *own = &ARRAY_PUSH(comparison->pairs, comparison->pair_count)->sides[NEW];
        for (size_t i = 0; i < event->result->count; i++)
            result_set(own, event->result->values[i].unit, event->result->values[i].value);
        if (comparison->pair_count < count)
            return true;
    } else {
        comparison->status = event->kind == RUN_SKIPPED ? SIDE_SKIPPED : SIDE_FAILED;
        comparison->message = secrets_mask_message(event->cause);
    }
    lone->job = job;
    return pass_on(lone, event, err);
}

enum instrument_status measure_alone(const struct ab_options *options,
                                     const struct ab_listener *listener, struct paired_run *run,
                                     struct error *err)
{
    struct run_options own = options->run;
    own.count = own.count ? own.count : DEFAULT_RUNS;
    if (!own.benchtime.ns && !own.benchtime.iterations)
        own.benchtime.ns = DEFAULT_MS * MILLISECOND;
    own.counters.events = own.counters.events ? own.counters.events : options->more_events;
    *run = (struct paired_run){
        .alpha = options->alpha, .gate = options->gate, .with_cpu = own.cpus.count > 1};
    struct sides sides = {0};
    enum instrument_status status = INSTRUMENT_FAILED;
    if (sides_open(&sides, &options->sides, &own, err)) {
        notes_extend(&run->notes, &sides.notes);
        struct lone_run lone = {listener, &own, run, sides.labels[OLD], .job = 0};
        status = run_measure(&(struct run_subject){.program = sides.programs[OLD]}, &own,
                             &(struct run_listener){&lone, note_selection, take_event}, &run->notes,
                             err);
        /* A benchmark that failed is in the report, and is no error of the run. */
        run->interrupted = interrupt_signal();
        if (run->interrupted || (run->count && !lone.stopped))
            status = INSTRUMENT_OK;
        comparison_free(&lone.comparison);
    }
    sides_close(&sides);
    return status;
}
