/* `cperf explain`. */
#include "runner/explain/explain.h"
#include "base/file.h"
#include "cli/ab_output.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/outputs.h"
#include "cli/values.h"
#include "report/explain_report.h"
#include "report/html/page.h"
#include "report/json.h"
#include "report/paired_report.h"
#include "runner/ab/sides.h"
#include "runner/explain/saved.h"

struct explain_command_state {
    struct ab_request request;
    bool brief;
    const char *html_path; /* or NULL */
    struct paired_run run;
    struct report report;
};

static bool flag_page(const char *text, void *field, struct error *err)
{
    if (is_named_as_profile(text))
        return error_set(err, "that is the name of a profile; name the file to write");
    return flag_output(text, field, err);
}

static const struct flag explain_flags[] = {
    {"brief", NULL, flag_bool, offsetof(struct explain_command_state, brief),
     "print the findings without the code"},
    {"html", "FILE", flag_page, offsetof(struct explain_command_state, html_path),
     "also write the report as one self-contained page, with a flame graph"},
    {0},
};

static bool print_latest(void *context, const struct ab_event *event, struct error *err)
{
    (void)event;
    const struct explain_command_state *state = context;
    struct buffer text = {0};
    if (state->request.format == &format_text) {
        buffer_puts(&text, state->report.count > 1 ? "\n" : "");
        explanation_text(&state->report, state->report.count - 1, !state->brief, &text);
    }
    return ab_output_latest(&state->request, &state->run, &text, err);
}

/* An interrupt before the first result leaves an earlier page alone. */
static bool write_page(const struct explain_command_state *state, struct error *err)
{
    if (!state->html_path || state->request.options.run.list ||
        (state->run.interrupted && !state->run.count))
        return true;
    struct buffer page = {0};
    report_html(&state->report, &state->run, &page);
    bool ok = file_write(state->html_path, page.data, page.size, err);
    buffer_free(&page);
    return ok;
}

static int explain_and_report(struct explain_command_state *state)
{
    const struct ab_request *request = &state->request;
    struct ab_listener listener = {state, print_latest, console_step};
    struct error err;
    if (request->save && sides_are_profiles(&request->options.sides))
        return command_misused(&explain_command, "-save is for programs, not for saved profiles");
    if (request->save && sides_name_one(&request->options.sides))
        return command_misused(&explain_command, "-save needs two sides; `cperf run` saves one");
    if ((state->html_path && !file_check_writable(state->html_path, &err)) ||
        !ab_output_start(request, &err))
        return command_failed(&explain_command, &err);
    enum instrument_status status =
        explain_sides(&request->options, &listener, &state->run, &state->report, &err);
    if (status != INSTRUMENT_OK)
        return ab_output_error(&explain_command, status, &err);
    struct buffer out = {0};
    if (request->format == &format_json) {
        json_put_document(&out, explain_json(&state->report, &state->run));
    } else if (request->format == &format_markdown) {
        if (!state->report.alone)
            paired_report(&state->run, &format_markdown, &out);
        report_markdown(&state->report, &out);
    }
    bool written = write_page(state, &err);
    int exit_status = ab_output_end(&explain_command, request, &state->run, &out);
    return written ? exit_status : command_failed(&explain_command, &err);
}

static int explain_main(int argc, char **argv)
{
    struct explain_command_state state = {0};
    ab_request_parse(&state.request, &explain_command, (struct flag_set){explain_flags, &state},
                     argc, argv);
    int status = explain_and_report(&state);
    report_free(&state.report);
    paired_run_free(&state.run);
    ab_request_free(&state.request);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "name the cause of a difference between two builds, or what bounds one",
    .usage = "cperf explain [flags] OLD NEW\n"
             "cperf explain [flags] -cc 'gcc -O2' -cc 'clang -O3' FILE.c... [-- LINK ARGS]\n"
             "cperf explain [flags] -col /KEY [BINARY]\n"
             "cperf explain [flags] OLD.pb.gz NEW.pb.gz\n"
             "cperf explain [flags] BINARY | FILE.c...",
    .details = "It measures as `cperf ab` does, profiles both sides, and compares the code that\n"
               "ran. Saved pprof files, Go's and Rust's too, need the binaries that they name.\n"
               "Given one build, it says where the time goes and what bounds each hot place.",
    .example = "cperf explain -bench 'Varints/samples=2000$' -col /impl",
    .main = explain_main,
};
