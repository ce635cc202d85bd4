/* Gathers a suite's results by case and by family. */
#include "cli/gbench.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/secrets.h"
#include "cli/common/console.h"
#include "cli/common/outputs.h"
#include "harness/gbench/flags.h"
#include "report/gbench_json.h"

enum { TO_SCREEN, TO_FILE, DESTINATIONS };

struct gbench_output {
    bool is_json;
    const char *path;
    json_t *context, *entries[DESTINATIONS];
    /* The case that is running, and the first of its family. Copies: they outlive the program. */
    struct gbench_case *running, *first;
    size_t repetitions;
    json_t *runs;
    struct complexity_point *points;
    size_t point_count;
    size_t errors, failures; /* by SkipWithError; otherwise */
};

static const char *taken_flag;

void gbench_take_flags(int *argc, char **argv)
{
    int kept = 1, all = *argc;
    bool is_tail = false;
    for (int i = 1; i < all; i++) {
        is_tail |= strcmp(argv[i], "--") == 0;
        if (is_tail || !gbench_flag_export(argv[i]))
            argv[kept++] = argv[i];
        else
            taken_flag = argv[i];
    }
    argv[ *argc = kept] = NULL;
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
    output.context = gbench_json_context(program->gbench, program->path);
    output.entries[TO_SCREEN] = json_array();
    output.entries[TO_FILE] = json_array();
    output.runs = json_array();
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

static struct gbench_case *case_copy(const struct gbench_case *gbench)
{
    struct gbench_case *copy = memcpy(xcalloc(1, sizeof *copy), gbench, sizeof *copy);
    copy->name = xstrdup(gbench->name);
    copy->family = xstrdup(gbench->family);
    return copy;
}

static void end_case(struct gbench_output *output)
{
    const struct gbench_case *gbench = output->running;
    gbench_json_add_case(output->entries[TO_SCREEN], gbench, output->runs, output->repetitions,
                         gbench->display_aggregates_only);
    gbench_json_add_case(output->entries[TO_FILE], gbench, output->runs, output->repetitions,
                         gbench->report_aggregates_only);
    json_array_clear(output->runs);
    gbench_case_free(output->running);
    output->running = NULL;
}

static void end_family(struct gbench_output *output)
{
    struct complexity fit;
    struct notes notes = {0};
    if (output->first->curve &&
        complexity_fit(output->first, output->points, output->point_count, &fit, &notes))
        for (size_t i = 0; i < DESTINATIONS; i++)
            gbench_json_add_fit(output->entries[i], output->first, output->repetitions, &fit);
    console_notes(&notes);
    notes_free(&notes);
    output->point_count = 0;
    gbench_case_free(output->first);
    output->first = NULL;
}

static void move_to(struct gbench_output *output, const struct gbench_case *next)
{
    const struct gbench_case *running = output->running;
    bool same_family = next && running && next->family_index == running->family_index;
    if (running && !(same_family && next->instance_index == running->instance_index))
        end_case(output);
    if (running && !same_family)
        end_family(output);
    if (next && !output->running)
        output->running = case_copy(next);
    if (next && !output->first)
        output->first = case_copy(next);
}

static json_t *void_entry(struct gbench_output *output, const struct run_event *event)
{
    bool asked = event->kind == RUN_FAILED && starts_with(event->cause, WIRE_SKIP_WITH_ERROR);
    output->errors += asked;
    output->failures += event->kind == RUN_FAILED && !asked;
    char *message = secrets_mask_message(event->cause + (asked ? strlen(WIRE_SKIP_WITH_ERROR) : 0));
    json_t *entry = gbench_json_void(output->running, event->kind == RUN_FAILED, message);
    free(message);
    return entry;
}

static void note_foreign(const struct gbench_output *output, const char *name)
{
    struct notes notes = {0};
    if (output->is_json || output->path)
        notes_add(&notes, "%s is left out of the JSON, which is for the suite's own cases.", name);
    console_notes(&notes);
    notes_free(&notes);
}

void gbench_output_event(struct gbench_output *output, const struct run_event *event)
{
    const struct result *result = event->result;
    move_to(output, event->job->benchmark->gbench);
    if (!output->running) {
        output->failures += event->kind == RUN_FAILED;
        note_foreign(output, result->name);
        return;
    }
    output->repetitions = job_count(event->job);
    if (event->kind == RUN_FAILED || event->kind == RUN_SKIPPED) {
        json_array_append_new(output->runs, void_entry(output, event));
    } else if (event->kind == RUN_PASSED && result->gbench) {
        json_array_append_new(output->runs, gbench_json_run(output->running, result));
        struct complexity_point *point = ARRAY_PUSH(output->points, output->point_count);
        point->n = result->gbench->complexity_n;
        point->own_term = result->gbench->complexity_term;
        result_get(result, "ns/op", &point->real_ns);
        result_get(result, "cpu-ns/op", &point->cpu_ns);
    }
}

bool gbench_output_finish(struct gbench_output *output, struct error *err)
{
    move_to(output, NULL);
    struct buffer texts[DESTINATIONS] = {0};
    for (size_t i = 0; i < DESTINATIONS; i++) {
        gbench_json_put(&texts[i], output->context, output->entries[i]);
        json_decref(output->entries[i]);
    }
    bool ok =
        !output->path || file_write(output->path, texts[TO_FILE].data, texts[TO_FILE].size, err);
    ok = (!output->is_json || console_write(&texts[TO_SCREEN], err)) && ok;
    for (size_t i = 0; i < DESTINATIONS; i++)
        buffer_free(&texts[i]);
    json_decref(output->context);
    json_decref(output->runs);
    free(output->points);
    free(output);
    return ok;
}
