/* Runs a command as often as its options ask, and turns what the kernel says of it into units. */
#include "runner/run/exec.h"

#include "base/clock.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "cli/console.h"
#include "runner/process/input.h"
#include "runner/process/launcher.h"
#include "runner/run/timeline.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/param.h>
#include <unistd.h>

struct passes {
    const struct exec_options *options;
    struct watch *watch;
    struct launcher_run plain; /* a run that nothing watches */
    struct model_command model;
    bool timed; /* the run under way gives its line's times, and is profiled */
};

static bool attach_watch(void *context, pid_t pid, struct error *err)
{
    struct passes *passes = context;
    return watch_attach(passes->watch, pid, passes->timed, err);
}

static void poll_watch(void *passes)
{
    watch_poll(((struct passes *)passes)->watch);
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * SECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

static struct process_usage usage_of(const struct rusage *usage)
{
    return (struct process_usage){
        .cpu_ns = nanoseconds(usage->ru_utime) + nanoseconds(usage->ru_stime),
        .page_faults = (uint64_t)(usage->ru_minflt + usage->ru_majflt),
        .context_switches = (uint64_t)(usage->ru_nvcsw + usage->ru_nivcsw),
    };
}

static bool run_watched(struct passes *passes, bool timed, struct outcome *outcome,
                        struct error *err)
{
    passes->timed = timed;
    struct launcher_run run = passes->plain;
    run.command.before_exec = attach_watch;
    run.command.context = passes;
    run.poll = timed && passes->watch->sampler ? poll_watch : NULL;
    *outcome = (struct outcome){0};
    bool ok = launcher_run(&run, outcome, err);
    struct process_usage usage = usage_of(&outcome->usage);
    watch_detach(passes->watch, &usage, passes->options->ops, outcome->wall_ns, ok && timed);
    return ok;
}

static void report_outcome(const struct outcome *outcome, double ops, struct result *result)
{
    const struct rusage *usage = &outcome->usage;
    struct process_usage totals = usage_of(usage);
    result_set(result, "ns/op", (double)outcome->wall_ns / ops);
    result_set(result, "user-ns/op", (double)nanoseconds(usage->ru_utime) / ops);
    result_set(result, "sys-ns/op", (double)nanoseconds(usage->ru_stime) / ops);
    result_set(result, "cpu-percent", 100 * (double)totals.cpu_ns / (double)outcome->wall_ns);
    result_set(result, "peak-RSS-bytes", (double)usage->ru_maxrss * 1024);
    result_set(result, "page-faults/op", (double)totals.page_faults / ops);
    result_set(result, "major-faults/op", (double)usage->ru_majflt / ops);
    result_set(result, "context-switches/op", (double)totals.context_switches / ops);
}

static void describe(const struct passes *passes, struct buffer *out)
{
    char *words = secrets_mask_words(passes->plain.command.argv);
    benchfmt_comment(out, "command", words);
    process_counter_describe(passes->watch->counter, out);
    free(words);
}

static bool measure_line(struct passes *passes, struct error *err)
{
    struct process_counter *counter = passes->watch->counter;
    struct outcome outcome, other;
    if (!run_watched(passes, true, &outcome, err))
        return false;
    while (process_counter_wants_run(counter))
        if (!run_watched(passes, false, &other, err))
            return false;
    struct result result = {.iterations = passes->options->ops};
    report_outcome(&outcome, (double)result.iterations, &result);
    passes->model.native_ns = MAX(outcome.wall_ns, usage_of(&outcome.usage).cpu_ns);
    process_counter_report(counter, &passes->model, (double)result.iterations, &result);
    struct buffer comments = {0};
    describe(passes, &comments);
    bool ok = watch_print(passes->watch, buffer_text(&comments), &result, err);
    buffer_free(&comments);
    result_free(&result);
    return ok;
}

static bool attach_timeline(void *timeline, pid_t pid, struct error *err)
{
    (void)err;
    timeline_start(timeline, pid);
    return true;
}

static void poll_timeline(void *timeline)
{
    timeline_poll(timeline);
}

/* Reading a memory map holds up the command's own page faults, so no timed run is used. */
static bool show_timeline(const struct passes *passes, struct error *err)
{
    struct timeline timeline = {0};
    struct launcher_run run = passes->plain;
    run.command.before_exec = attach_timeline;
    run.command.context = &timeline;
    run.poll = poll_timeline;
    struct outcome outcome;
    struct buffer chart = {0};
    bool ok = launcher_run(&run, &outcome, err);
    if (ok && timeline.count > 0) {
        timeline_draw(&timeline, &chart);
        console_log("%s", chart.data);
    } else if (ok) {
        note("The command ended before the first sample of -timeline: give it more work.");
    }
    buffer_free(&chart);
    timeline_free(&timeline);
    return ok;
}

static bool run_passes(struct passes *passes, struct error *err)
{
    const struct exec_options *options = passes->options;
    for (uint64_t run = 1; run <= options->warmup; run++) {
        struct outcome outcome;
        if (!launcher_run(&passes->plain, &outcome, err))
            return error_wrap(err, "warm-up run %" PRIu64, run);
    }
    for (uint64_t run = 1; run <= options->watch.count; run++)
        if (!measure_line(passes, err))
            return options->watch.count > 1 ? error_wrap(err, "run %" PRIu64, run) : false;
    return !options->timeline || show_timeline(passes, err) ||
           error_wrap(err, "the run for -timeline");
}

bool exec_measure(const struct exec_options *options, struct watch *watch, struct error *err)
{
    int output = options->quiet ? open("/dev/null", O_WRONLY | O_CLOEXEC) : 0;
    if (output < 0)
        return error_errno(err, "cannot open /dev/null");
    struct passes passes = {
        .options = options,
        .watch = watch,
        .plain = {.command = {.argv = options->argv, .cpus = &watch->cpus, .out_fd = output},
                  .timeout_ns = options->timeout_ns},
    };
    passes.plain.code = code_files_new(options->argv, NULL);
    passes.model.run = &passes.plain;
    int *input = &passes.plain.command.in_fd;
    struct notes notes = {0};
    bool ok = input_open(options->input, input, &notes, err);
    console_notes(&notes);
    notes_free(&notes);
    ok = ok && run_passes(&passes, err);
    code_files_free(passes.plain.code);
    if (*input)
        close(*input);
    if (output)
        close(output);
    return ok;
}
