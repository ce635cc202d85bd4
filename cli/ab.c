/* `cperf ab`. */
#include "cli/ab_output.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/measure.h"
#include "report/comment/paired_comment.h"
#include "report/paired_report.h"

struct ab_command_state {
    struct ab_request request;
    struct paired_run run;
};

static bool print_latest(void *context, const struct ab_event *event, struct error *err)
{
    (void)event;
    const struct ab_command_state *state = context;
    struct buffer text = {0};
    paired_report_latest(&state->run, state->request.format, &text);
    return ab_output_latest(&state->request, &state->run, &text, err);
}

static int measure_and_report(struct ab_command_state *state)
{
    struct ab_listener listener = {state, print_latest, console_step};
    struct error err;
    enum instrument_status status =
        ab_output_start(&state->request, &err)
            ? ab_measure(&state->request.options, &listener, &state->run, &err)
            : INSTRUMENT_FAILED;
    if (status != INSTRUMENT_OK)
        return measure_failed(&ab_command, status, &err);
    struct buffer report = {0};
    if (state->request.format == &format_markdown) {
        struct comment comment = {0};
        paired_comment(&state->run, NULL, NULL, &comment);
        comment_finish(&comment, &report);
    } else {
        paired_report(&state->run, state->request.format, &report);
    }
    return ab_output_end(&ab_command, &state->request, &state->run, &report);
}

static int ab_main(int argc, char **argv)
{
    struct ab_command_state state = {0};
    ab_request_parse(&state.request, &ab_command, (struct flag_set){0}, argc, argv);
    int status = measure_and_report(&state);
    paired_run_free(&state.run);
    ab_request_free(&state.request);
    return status;
}

const struct command ab_command = {
    .name = "ab",
    .summary = "compare two builds in interleaved slices, which holds up on a noisy machine",
    .usage = "cperf ab [flags] OLD NEW\n"
             "cperf ab [flags] -cc 'gcc -O2' -cc 'clang -O3' FILE.c... [-- LINK ARGS]\n"
             "cperf ab [flags] -cmd 'gzip -6' -cmd 'zstd -3'\n"
             "cperf ab [flags] -git REV -build 'make bench' BINARY\n"
             "cperf ab [flags] -col /KEY [BINARY]",
    .details =
        "OLD and NEW are benchmark binaries or Go test binaries. With -old-env or -new-env,\n"
        "one program can be both sides.",
    .example = "cperf ab -fail-above 'ns/op=2%,allocs/op=0' main/bench patch/bench",
    .has_tail = true,
    .main = ab_main,
};
