/* `cperf bisect`. */
#include "runner/bisect/bisect.h"
#include "base/cleanup.h"
#include "cli/ab_output.h"
#include "cli/commands.h"
#include "cli/common/console.h"
#include "cli/explain.h"
#include "cli/measure.h"
#include "report/bisect_report.h"

static void print_step(const struct bisection *bisection)
{
    struct buffer text = {0};
    console_notes(&bisection->notes);
    bisect_step_text(bisection, &text);
    console_aside_lines(&text);
}

static int search_and_report(struct explain_request *state, struct bisect *bisect)
{
    struct error err;
    struct bisect_listener listener = {print_step, console_step};
    enum instrument_status status =
        explain_start(state, &err) ? bisect_search(bisect, &state->request.options, &listener, &err)
                                   : INSTRUMENT_FAILED;
    if (status != INSTRUMENT_OK) {
        int exit_status = measure_failed(&bisect_command, status, &err);
        if (interrupt_signal())
            cleanup_raise(interrupt_signal());
        return exit_status;
    }
    state->bisection = &bisect->found;
    return explain_and_report(state, bisect->found.benchmark ? &bisect->around : NULL);
}

static int bisect_main(int argc, char **argv)
{
    struct explain_request state;
    struct bisect bisect = {0};
    explain_request_parse(&state, &bisect_command, argc, argv);
    int status = search_and_report(&state, &bisect);
    bisect_free(&bisect);
    explain_request_free(&state);
    return status;
}

const struct command bisect_command = {
    .name = "bisect",
    .summary = "find the commit at which a benchmark changed, and explain it",
    .usage = "cperf bisect [flags] -git GOOD..BAD -build 'make bench' BINARY\n"
             "cperf bisect [flags] -git GOOD..BAD [-cc 'gcc -O2'] FILE.c... [-- LINK ARGS]\n"
             "cperf bisect [flags] -git GOOD..BAD -build 'make' -cmd './tool input'",
    .details = "It follows the largest change between the ends, for better or worse, among the\n"
               "benchmarks that -bench matches. Commits are built in temporary checkouts, and\n"
               "those that do not build are skipped.",
    .example = "cperf bisect -git v1.0..main -bench Parse -cc 'gcc -O2' bench.c parser.c",
    .has_tail = true,
    .main = bisect_main,
};
