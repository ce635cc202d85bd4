/* Runs jobs and prints their lines. */
#include "runner/run/run.h"

#include "base/memory.h"
#include "base/secrets.h"
#include "cli/console.h"
#include "runner/target/machine.h"
#include "runner/target/provenance.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum outcome { PASSED, FAILED, SKIPPED };
enum { WIDEST_PADDING = 80, FAILURES_NAMED = 5 };

struct run {
    const struct run_options *options;
    const struct instruments *instruments;
    struct strings comments; /* those already printed */
    struct strings failures;
    struct buffer out;
    size_t name_width, lines_begun, lines;
    bool stopped;
    struct error *output_error;
    bool output_failed;
};

void run_format_outcome(struct buffer *out, const char *outcome, const char *name,
                        const char *message)
{
    buffer_printf(out, "--- %s: %s\n", outcome, name);
    char *masked = secrets_mask_message(message);
    for (message = masked; *message;) {
        size_t length = strcspn(message, "\r\n");
        buffer_printf(out, "    %.*s\n", (int)length, message);
        message += length + strspn(message + length, "\r\n");
    }
    free(masked);
}

void run_format_new_lines(struct buffer *out, const char *lines, struct strings *printed)
{
    char *copy = xstrdup(lines);
    for (char *rest = copy, *line; (line = strsep(&rest, "\n"));) {
        if (*line && !strings_has(printed, line)) {
            strings_add(printed, line);
            buffer_printf(out, "%s\n", line);
        }
    }
    free(copy);
}

static void flush(struct run *run)
{
    if (!run->output_failed && !console_write(&run->out, run->output_error))
        run->stopped = run->output_failed = true;
    buffer_clear(&run->out);
}

static void put_new_comments(struct run *run)
{
    struct buffer all = {0};
    instruments_describe(run->instruments, &all);
    run_format_new_lines(&run->out, buffer_text(&all), &run->comments);
    buffer_free(&all);
}

static enum outcome measure_line(const struct run *run, const struct job *job,
                                 struct result *result, struct error *err)
{
    struct launch launch = instruments_observe(run->instruments);
    struct worker *worker = worker_new(job, &launch);
    struct timing timing;
    bool ok = worker_enter(worker, err) &&
              timing_measure(worker, run->options->benchtime, &timing, err) &&
              timing_check(worker, &timing, err) && worker_finish(worker, err);
    if (ok)
        timing_report(job, &timing, worker_report(worker), result);
    bool skipped = worker_skipped(worker);
    worker_free(worker);
    if (ok && instruments_report(run->instruments, &timing, result, err))
        return PASSED;
    return skipped ? SKIPPED : FAILED;
}

static void put_failure(struct run *run, const char *name, const struct error *cause)
{
    run_format_outcome(&run->out, "FAIL", name, cause->text);
    if (!run->failures.count || strcmp(run->failures.items[run->failures.count - 1], name) != 0)
        strings_add(&run->failures, name);
    run->stopped |= run->options->failfast;
    flush(run);
}

static enum outcome run_line(struct run *run, const struct job *job, const char *name)
{
    if (run->options->verbose) {
        buffer_printf(&run->out, "%s\n", job->benchmark->name);
        flush(run);
    }
    struct error cause;
    struct result result = {.name = xstrdup(name)};
    enum outcome outcome = measure_line(run, job, &result, &cause);
    if (outcome == PASSED) {
        put_new_comments(run);
        result_format(&result, run->name_width, &run->out);
    } else if (outcome == FAILED) {
        put_failure(run, name, &cause);
    } else if (run->options->verbose) {
        run_format_outcome(&run->out, "SKIP", name, cause.text);
    } else {
        note("%s was skipped: %s", name, cause.text);
    }
    flush(run);
    result_free(&result);
    return outcome;
}

/* A benchmark that has passed before goes on after a failure; one that never has, does not. */
static void run_job(struct run *run, struct job *job)
{
    struct error cause;
    provenance_warn(job);
    bool going = instruments_begin(run->instruments, job, &cause);
    char *name = job_name(job);
    if (!going)
        put_failure(run, name, &cause);
    for (uint64_t line = 0; going && !run->stopped && line < run->options->count; line++) {
        progress_step(run->lines_begun + line + 1, run->lines);
        going = run_line(run, job, name) == PASSED || line > 0;
    }
    instruments_end(run->instruments);
    run->lines_begun += run->options->count;
    free(name);
}

static void put_header(struct run *run, const struct program *program)
{
    machine_header(&run->out, run->options->pkg);
    provenance_describe(program, &run->out);
    if (run->options->shuffle.on)
        buffer_printf(&run->out, "# shuffle: %" PRId64 "\n", (int64_t)run->options->shuffle.seed);
    flush(run);
}

static bool name_failures(const struct strings *failures, struct error *err)
{
    error_format(err, "%zu benchmark%s failed", failures->count, failures->count == 1 ? "" : "s");
    for (size_t i = 0; i < failures->count && i <= FAILURES_NAMED; i++)
        error_format(err, "%s%s %s", err->text, i ? "," : ":",
                     i < FAILURES_NAMED ? failures->items[i] : "...");
    return false;
}

bool run_benchmarks(const struct program *program, const struct selection *selection,
                    const struct run_options *options, const struct instruments *instruments,
                    struct error *err)
{
    size_t cpu_values = MAX(options->cpus.count, 1), jobs = selection->count * cpu_values;
    struct run run = {.options = options,
                      .instruments = instruments,
                      .lines = jobs * options->count,
                      .output_error = err};
    for (size_t i = 0; i < selection->count; i++) {
        size_t width = strlen(program->benchmarks[selection->indexes[i]].name) + strlen("-99");
        run.name_width = MIN(MAX(run.name_width, width), WIDEST_PADDING);
    }
    put_header(&run, program);
    for (size_t i = 0; i < jobs && !run.stopped; i++) {
        const struct benchmark *benchmark =
            &program->benchmarks[selection->indexes[i / cpu_values]];
        struct job job = job_make(program, benchmark, options, i % cpu_values);
        run_job(&run, &job);
    }
    bool ok = !run.output_failed && instruments_finish(instruments, err) &&
              (!run.failures.count || name_failures(&run.failures, err));
    progress_clear();
    strings_free(&run.comments);
    strings_free(&run.failures);
    buffer_free(&run.out);
    return ok;
}
