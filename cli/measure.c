/* Prints the runner's events. */
#include "cli/measure.h"

#include "base/memory.h"
#include "cli/common/console.h"
#include "cli/gbench.h"
#include "report/results.h"
#include "runner/build/git.h"
#include "runner/target/machine.h"

#include <inttypes.h>
#include <sys/param.h>

enum { WIDEST_PADDING = 80 };

struct run_printer {
    const struct run_options *options;
    struct header header; /* until it is printed */
    bool names_commit;
    struct results_file file;
    struct buffer out;
    struct gbench_output *gbench; /* for a Google Benchmark suite */
};

static void put_header(struct run_printer *printer)
{
    header_format(&printer->header, true, &printer->out);
    header_free(&printer->header);
}

static bool flush(struct run_printer *printer, struct error *err)
{
    bool ok = !printer->out.size || gbench_output_is_json(printer->gbench) ||
              console_write(&printer->out, err);
    buffer_clear(&printer->out);
    return ok;
}

static bool on_selected(void *context, const struct program *program,
                        const struct selection *selection, struct error *err)
{
    struct run_printer *printer = context;
    const struct run_options *options = printer->options;
    if (!program->gbench && !gbench_check_no_flags(program, err))
        return false;
    if (program->gbench && !options->list && !(printer->gbench = gbench_output_new(program, err)))
        return false;
    for (size_t i = 0; i < selection->count && !options->single; i++) {
        const char *name = program->benchmarks[selection->indexes[i]].name;
        size_t width = MIN(strlen(name) + strlen("-99"), WIDEST_PADDING);
        printer->file.name_width = MAX(printer->file.name_width, width);
        const struct gbench_case *gbench = program->benchmarks[selection->indexes[i]].gbench;
        if (options->list)
            buffer_printf(&printer->out, "%s\n",
                          gbench && gbench_lists_tests() ? gbench->name : name);
    }
    char *seed = xprintf("%" PRId64, (int64_t)options->shuffle.seed);
    machine_header(&printer->header, options->pkg);
    program->type->describe(program, &printer->header);
    char *commit = printer->names_commit && !options->list ? git_describe_head() : NULL;
    header_comment(&printer->header, "commit", commit);
    free(commit);
    header_comment(&printer->header, "shuffle", options->shuffle.on ? seed : NULL);
    free(seed);
    if (!options->list && !options->single)
        put_header(printer);
    return flush(printer, err);
}

static bool on_event(void *context, const struct run_event *event, struct error *err)
{
    struct run_printer *printer = context;
    const char *name = event->result->name;
    bool verbose = printer->options->verbose;
    if (printer->gbench)
        gbench_output_event(printer->gbench, event);
    console_notes(&event->result->notes);
    if (event->kind == RUN_STARTS) {
        if (!printer->options->single)
            console_step(event->step, event->steps, 0);
        if (verbose)
            buffer_printf(&printer->out, "%s\n", event->job->benchmark->name);
    } else if (event->kind == RUN_PASSED) {
        put_header(printer);
        results_line(&printer->file, event->result, &printer->out);
    } else if (event->kind == RUN_FAILED || verbose) {
        results_outcome(event->kind == RUN_FAILED ? "FAIL" : "SKIP", name, event->cause,
                        &printer->out);
    } else {
        struct notes skip = {0};
        notes_add(&skip, "%s was skipped: %s", name, event->cause);
        console_notes(&skip);
        notes_free(&skip);
    }
    return flush(printer, err);
}

int command_measure(const struct command *command, const struct run_subject *subject,
                    const struct run_options *options)
{
    struct run_printer printer = {.options = options, .names_commit = !subject->program};
    struct notes notes = {0};
    struct error err;
    enum instrument_status status = run_measure(
        subject, options, &(struct run_listener){&printer, on_selected, on_event}, &notes, &err);
    console_clear();
    if (status == INSTRUMENT_FAILED && gbench_is_direct() &&
        gbench_output_only_skipped(printer.gbench))
        status = INSTRUMENT_OK;
    if (printer.gbench && !gbench_output_finish(printer.gbench, &err))
        status = INSTRUMENT_FAILED;
    console_notes(&notes);
    notes_free(&notes);
    header_free(&printer.header);
    results_file_free(&printer.file);
    buffer_free(&printer.out);
    return status == INSTRUMENT_OK ? EXIT_FINE : measure_failed(command, status, &err);
}

int measure_failed(const struct command *command, enum instrument_status status,
                   const struct error *err)
{
    console_clear();
    return status == INSTRUMENT_MISUSED ? command_misused(command, "%s", err->text)
                                        : command_failed(command, err);
}
