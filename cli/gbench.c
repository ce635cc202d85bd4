/* Takes the library's flags, and sends a suite's JSON where they say. */
#include "cli/gbench.h"

#include "base/file.h"
#include "base/memory.h"
#include "cli/common/console.h"
#include "cli/common/outputs.h"
#include "harness/gbench/flags.h"
#include "report/gbench_json.h"

struct gbench_output {
    bool is_json;
    const char *path;
    struct gbench_report *report;
    size_t errors, failures; /* by SkipWithError; otherwise */
};

static const char *taken_flag;

void gbench_take_flags(int *argc, char **argv)
{
    int kept = 1;
    bool is_tail = false;
    for (int i = 1; i < *argc; i++) {
        is_tail |= strcmp(argv[i], "--") == 0;
        if (is_tail || !gbench_flag_export(argv[i]))
            argv[kept++] = argv[i];
        else
            taken_flag = argv[i];
    }
    argv[kept] = NULL;
    *argc = kept;
    gbench_is_direct(); /* before any child can inherit the mark */
}

bool gbench_check_no_flags(const struct program *program, struct error *err)
{
    return !taken_flag || error_set(err, "%s is for Google Benchmark suites, and %s is none",
                                    taken_flag, program->path);
}

bool gbench_lists_tests(void)
{
    return taken_flag && gbench_flag_is_on("BENCHMARK_LIST_TESTS");
}

bool gbench_is_direct(void)
{
    static bool is_direct;
    is_direct |= getenv(GBENCH_DIRECT_VARIABLE) != NULL;
    unsetenv(GBENCH_DIRECT_VARIABLE);
    return is_direct;
}

static bool check_flags(struct gbench_output *output, struct error *err)
{
    const char *format = gbench_flag_text("BENCHMARK_FORMAT");
    const char *out_format = gbench_flag_text("BENCHMARK_OUT_FORMAT");
    const char *path = gbench_flag_text("BENCHMARK_OUT");
    output->is_json = format && strcmp(format, "json") == 0;
    if (format && !output->is_json && strcmp(format, "console") != 0)
        return error_set(err, "--benchmark_format=%s: cperf writes console and json", format);
    if (path && out_format && strcmp(out_format, "json") != 0)
        return error_set(err, "--benchmark_out_format=%s: cperf writes only json", out_format);
    return !path || (flag_output(path, &output->path, err) && file_check_writable(path, err)) ||
           error_wrap(err, "--benchmark_out=%s", path);
}

struct gbench_output *gbench_output_new(const struct program *program, struct error *err)
{
    struct gbench_output output = {0};
    if (!check_flags(&output, err))
        return NULL;
    output.report = gbench_report_new(program->gbench, program->path);
    return memcpy(xcalloc(1, sizeof output), &output, sizeof output);
}

bool gbench_output_is_json(const struct gbench_output *output)
{
    return output && output->is_json;
}

bool gbench_output_only_skipped(const struct gbench_output *output)
{
    return output && output->errors && !output->failures;
}

void gbench_output_event(struct gbench_output *output, const struct run_event *event)
{
    const struct gbench_case *gbench = event->job->benchmark->gbench;
    bool failed = event->kind == RUN_FAILED;
    bool asked = failed && gbench && starts_with(event->cause, WIRE_SKIP_WITH_ERROR);
    output->errors += asked;
    output->failures += failed && !asked;

    struct notes notes = {0};
    gbench_report_enter(output->report, gbench, job_count(event->job), &notes);
    if (!gbench && (output->is_json || output->path))
        notes_add(&notes, "%s is left out of the JSON, which is for the suite's own cases.",
                  event->result->name);
    else if (gbench && (failed || event->kind == RUN_SKIPPED))
        gbench_report_add_void(output->report, failed,
                               event->cause + (asked ? strlen(WIRE_SKIP_WITH_ERROR) : 0));
    else if (gbench && event->kind == RUN_PASSED && event->result->gbench)
        gbench_report_add_run(output->report, event->result);
    console_notes(&notes);
    notes_free(&notes);
}

bool gbench_output_finish(struct gbench_output *output, struct error *err)
{
    struct notes notes = {0};
    struct buffer screen = {0}, file = {0};
    gbench_report_finish(output->report, &screen, &file, &notes);
    console_notes(&notes);
    bool ok = !output->path || file_write(output->path, file.data, file.size, err);
    ok = (!output->is_json || console_write(&screen, err)) && ok;
    buffer_free(&screen);
    buffer_free(&file);
    notes_free(&notes);
    free(output);
    return ok;
}
