/* Measures jobs one result at a time, and tells a listener of each. */
#include "runner/run/run.h"

#include "base/memory.h"
#include "runner/run/profiles.h"
#include "runner/target/provenance.h"

#include <inttypes.h>
#include <sys/param.h>

struct run {
    const struct run_options *options;
    const struct run_listener *listener;
    struct instruments instruments;
    struct strings failures; /* the names */
    struct error cause;      /* of the latest failure */
    size_t step, steps;
    bool stopped, listener_failed;
    struct error *err;
};

static void tell(struct run *run, struct run_event event)
{
    event.cause = run->cause.text;
    event.step = run->step;
    event.steps = run->steps;
    if (event.kind == RUN_FAILED) {
        strings_add_once(&run->failures, event.result->name);
        run->stopped |= run->options->failfast || run->options->single;
    }
    if (!run->listener_failed && !run->listener->event(run->listener->context, &event, run->err))
        run->stopped = run->listener_failed = true;
}

static bool prepare(struct run *run, struct job *job)
{
    if (!instruments_begin(&run->instruments, job, &run->cause))
        return false;
    for (uint64_t pass = 1; pass <= run->options->warmup; pass++)
        if (!target_pass(job, (struct launch){0}, run->options->benchtime, &run->cause))
            return error_wrap(&run->cause, "warm-up run %" PRIu64, pass);
    return true;
}

/* For as long as a Google Benchmark case asks, in the process that is then measured. */
static bool warm_up(struct target *target, struct error *err)
{
    const struct gbench_case *gbench = target->job.benchmark->gbench;
    return !gbench || !gbench->warmup_ns ||
           target_warm_up(target, (struct benchtime){.ns = gbench->warmup_ns}, err);
}

static bool measure(struct run *run, const struct job *job, struct result *result, bool *skipped)
{
    struct error *cause = &run->cause;
    struct launch launch = instruments_observe(&run->instruments);
    struct target target;
    bool ok = target_open(&target, job, &launch, cause) && warm_up(&target, cause) &&
              target_measure(&target, job->options->benchtime, cause) &&
              target_finish(&target, result, cause);
    target_close(&target);
    *skipped = target.skipped;
    return ok && instruments_report(&run->instruments, &target.timing, result, cause);
}

static bool run_line(struct run *run, const struct job *job, uint64_t line)
{
    struct result result = {.name = job_name(job)};
    provenance_notes(job, &result.notes);
    tell(run, (struct run_event){.kind = RUN_STARTS, job, &result});
    bool skipped = false, passed = !run->stopped && measure(run, job, &result, &skipped);
    if (!passed && run->options->single && run->options->count > 1)
        error_prepend(&run->cause, "run %" PRIu64, line + 1);
    tell(run, (struct run_event){.kind = passed    ? RUN_PASSED
                                         : skipped ? RUN_SKIPPED
                                                   : RUN_FAILED,
                                 job,
                                 &result});
    result_free(&result);
    return passed;
}

/* A benchmark that has passed before goes on after a failure; one that never has, does not. */
static void run_job(struct run *run, struct job job)
{
    struct run_options own = *run->options;
    own.benchtime = job_benchtime(&job);
    own.count = job_count(&job);
    job.options = &own;
    size_t steps_before = run->step++;
    bool going = prepare(run, &job);
    if (!going) {
        struct result nothing = {.name = job_name(&job)};
        tell(run, (struct run_event){.kind = RUN_FAILED, &job, &nothing});
        result_free(&nothing);
    }
    for (uint64_t line = 0; going && !run->stopped && line < own.count; line++) {
        run->step = steps_before + line + 1;
        going = run_line(run, &job, line) || line > 0;
    }
    instruments_end(&run->instruments);
    run->step = steps_before + own.count;
}

static bool name_failures(const struct run *run, struct error *err)
{
    enum { MOST_NAMED = 5 };
    const struct strings *failures = &run->failures;
    if (run->options->single)
        return error_set(err, "%s", run->cause.text);
    error_format(err, "%zu benchmark%s failed", failures->count, failures->count == 1 ? "" : "s");
    for (size_t i = 0; i < failures->count && i <= MOST_NAMED; i++)
        error_format(err, "%s%s %s", err->text, i ? "," : ":",
                     i < MOST_NAMED ? failures->items[i] : "...");
    return false;
}

static bool run_selection(struct run *run, const struct program *program,
                          const struct selection *selection, bool keep_program, struct notes *notes)
{
    size_t cpu_values = MAX(run->options->cpus.count, 1), jobs = selection->count * cpu_values;
    for (size_t i = 0; i < selection->count; i++) {
        struct job job = {.benchmark = &program->benchmarks[selection->indexes[i]],
                          .options = run->options};
        run->steps += cpu_values * job_count(&job);
    }
    for (size_t i = 0; i < jobs && !run->stopped; i++) {
        const struct benchmark *benchmark =
            &program->benchmarks[selection->indexes[i / cpu_values]];
        run_job(run, job_make(program, benchmark, run->options, i % cpu_values));
    }
    return !run->listener_failed &&
           profiles_save(&run->instruments, &run->options->profiles,
                         keep_program ? program->path : NULL, notes, run->err) &&
           (!run->failures.count || name_failures(run, run->err));
}

static enum instrument_status run_program(struct run *run, const struct program *program,
                                          bool keep_program, struct notes *notes)
{
    struct strings names = {0};
    struct selection selection;
    for (size_t i = 0; i < program->count; i++)
        strings_add(&names, program->benchmarks[i].name);
    bool matches = select_names(&names, run->options, &selection, run->err);
    const struct run_listener *listener = run->listener;
    bool ok = matches &&
              (!listener->selected ||
               listener->selected(listener->context, program, &selection, run->err)) &&
              (run->options->list || run_selection(run, program, &selection, keep_program, notes));
    free(selection.indexes);
    strings_free(&names);
    return ok ? INSTRUMENT_OK : matches ? INSTRUMENT_FAILED : INSTRUMENT_MISUSED;
}

enum instrument_status run_measure(const struct run_subject *subject,
                                   const struct run_options *options,
                                   const struct run_listener *listener, struct notes *notes,
                                   struct error *err)
{
    struct run run = {.options = options, .listener = listener, .err = err};
    const struct build *build = subject->build;
    enum instrument_status status = INSTRUMENT_OK;
    if (!options->list && build)
        status = profiles_check_program(&options->profiles, build->output, err);
    if (!options->list && status == INSTRUMENT_OK)
        status = instruments_make(&run.instruments, options, err);
    struct program *opened = NULL;
    if (status == INSTRUMENT_OK && !subject->program)
        opened =
            build ? build_program(build, NULL, options->timeout_ns, err)
                  : program_new(subject->path, subject->arguments, NULL, options->timeout_ns, err);
    const struct program *program = opened ? opened : subject->program;
    if (status == INSTRUMENT_OK)
        status = program ? run_program(&run, program, build && !build->output, notes)
                         : INSTRUMENT_FAILED;
    instruments_free(&run.instruments);
    strings_free(&run.failures);
    program_free(opened);
    return status;
}
