/* `cperf explain`. */
#include "cli/explain.h"

#include "base/file.h"
#include "cli/ab_output.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/common/outputs.h"
#include "cli/common/values.h"
#include "cli/measure.h"
#include "report/bisect_report.h"
#include "report/comment/explain_comment.h"
#include "report/explain_report.h"
#include "report/format/json.h"
#include "report/html/page.h"
#include "report/paired_report.h"
#include "runner/ab/sides.h"
#include "runner/explain/explain.h"
#include "runner/explain/saved.h"

static bool flag_page(const char *text, void *field, struct error *err)
{
    if (is_named_as_profile(text))
        return error_set(err, "that is the name of a profile; name the file to write");
    return flag_output(text, field, err);
}

static const struct flag explain_flags[] = {
    {"brief", NULL, flag_bool, offsetof(struct explain_request, brief),
     "print the findings without the code"},
    {"html", "FILE", flag_page, offsetof(struct explain_request, html_path),
     "also write the report as one self-contained page, with a flame graph"},
    {0},
};

static bool print_latest(void *context, const struct ab_event *event, struct error *err)
{
    (void)event;
    const struct explain_request *state = context;
    struct buffer text = {0};
    if (state->request.format == &format_text && !state->bisection) {
        buffer_puts(&text, state->report.count > 1 ? "\n" : "");
        explanation_text(&state->report, state->report.count - 1, !state->brief, &text);
    }
    return ab_output_latest(&state->request, &state->run, &text, err);
}

/* An interrupt before the first result leaves an earlier page alone. */
static bool write_page(const struct explain_request *state, struct error *err)
{
    if (!state->html_path || state->request.options.run.list ||
        ((state->run.interrupted || state->bisection) && !state->run.count))
        return true;
    struct buffer page = {0};
    report_html(&state->report, &state->run, &page);
    bool ok = file_write(state->html_path, page.data, page.size, err);
    buffer_free(&page);
    return ok;
}

static void put_report(const struct explain_request *state, struct buffer *out)
{
    const struct report_format *format = state->request.format;
    const struct bisection *bisection = state->bisection;
    if (format == &format_json) {
        json_t *object = explain_json(&state->report, &state->run);
        if (bisection)
            bisect_json(bisection, object);
        json_put_document(out, object);
    } else if (format == &format_markdown) {
        struct comment comment = {0};
        if (bisection)
            bisect_describe(bisection, comment_add(&comment, "commits"));
        if (!bisection || bisection->benchmark)
            explain_comment(&state->report, &state->run, &comment);
        comment_finish(&comment, out);
    } else if (bisection) {
        bisect_describe(bisection, &(struct document){format, .out = out});
        for (size_t i = 0; i < state->report.count; i++) {
            buffer_puts(out, "\n");
            explanation_text(&state->report, i, !state->brief, out);
        }
    }
}

bool explain_start(const struct explain_request *state, struct error *err)
{
    return (!state->html_path || file_check_writable(state->html_path, err)) &&
           ab_output_start(&state->request, err);
}

int explain_and_report(struct explain_request *state, const struct ab_options *options)
{
    struct ab_listener listener = {state, print_latest, console_step};
    struct error err;
    state->run =
        (struct paired_run){.alpha = state->request.options.alpha, .gate = &state->request.gate};
    enum instrument_status status =
        options ? explain_sides(options, &listener, &state->run, &state->report, &err)
                : INSTRUMENT_OK;
    if (status != INSTRUMENT_OK)
        return measure_failed(state->command, status, &err);
    if (state->bisection) {
        bisection_conclude(state->bisection, &state->run);
        notes_extend(&state->run.notes, &state->bisection->notes);
    }
    struct buffer out = {0};
    put_report(state, &out);
    bool written = write_page(state, &err);
    int exit_status = ab_output_end(state->command, &state->request, &state->run, &out);
    return written ? exit_status : command_failed(state->command, &err);
}

void explain_request_parse(struct explain_request *state, const struct command *command, int argc,
                           char **argv)
{
    *state = (struct explain_request){.command = command};
    ab_request_parse(&state->request, command, (struct flag_set){explain_flags, state}, argc, argv);
}

void explain_request_free(struct explain_request *state)
{
    report_free(&state->report);
    paired_run_free(&state->run);
    ab_request_free(&state->request);
}

static int check_and_explain(struct explain_request *state)
{
    const struct ab_request *request = &state->request;
    struct error err;
    if (request->save && sides_are_profiles(&request->options.sides))
        return command_misused(&explain_command, "-save is for programs, not for saved profiles");
    if (request->save && sides_name_one(&request->options.sides))
        return command_misused(&explain_command, "-save needs two sides; `cperf run` saves one");
    return explain_start(state, &err) ? explain_and_report(state, &request->options)
                                      : command_failed(&explain_command, &err);
}

static int explain_main(int argc, char **argv)
{
    struct explain_request state;
    explain_request_parse(&state, &explain_command, argc, argv);
    int status = check_and_explain(&state);
    explain_request_free(&state);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "name the cause of a difference between two builds, or what bounds one",
    .usage = "cperf explain [flags] OLD NEW\n"
             "cperf explain [flags] -cc 'gcc -O2' -cc 'clang -O3' FILE.c... [-- LINK ARGS]\n"
             "cperf explain [flags] -cmd COMMAND [-cmd COMMAND]\n"
             "cperf explain [flags] -git REV -build 'make bench' BINARY\n"
             "cperf explain [flags] -col /KEY [BINARY]\n"
             "cperf explain [flags] OLD.pb.gz NEW.pb.gz\n"
             "cperf explain [flags] BINARY | FILE.c...",
    .details = "It measures as `cperf ab` does, profiles both sides, and compares the code that\n"
               "ran. Saved pprof files, Go's and Rust's too, need the binaries that they name.\n"
               "Given one build, it says where the time goes and what bounds each hot place.",
    .example = "cperf explain -bench 'Varints/samples=2000$' -col /impl",
    .has_tail = true,
    .main = explain_main,
};
