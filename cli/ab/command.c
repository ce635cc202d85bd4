/* `cperf ab`. */
#include "cli/ab/measure.h"
#include "cli/commands.h"
#include "report/paired_report.h"

static int measure_and_report(struct ab *ab)
{
    struct buffer out = {0};
    int status = EXIT_FINE;
    while (status == EXIT_FINE && ab_next(ab)) {
        paired_report_latest(&ab->run, ab->request->format, &out);
        status = command_print(&ab_command, &out, status);
    }
    if (status != EXIT_FINE)
        return status;
    status = ab_conclude(ab, status);
    paired_report(&ab->run, ab->request->format, &out);
    return command_print(&ab_command, &out, status);
}

static int ab_main(int argc, char **argv)
{
    struct ab_request request;
    struct ab ab;
    ab_request_parse(&request, &ab_command, (struct flag_set){0}, argc, argv);
    int status = ab_open(&ab, &ab_command, &request);
    if (status == EXIT_FINE && !request.run.list)
        status = measure_and_report(&ab);
    ab_close(&ab);
    ab_request_free(&request);
    return status;
}

const struct command ab_command = {
    .name = "ab",
    .summary = "compare two builds in interleaved slices, which holds up on a noisy machine",
    .usage = "cperf ab [flags] OLD NEW\n"
             "cperf ab [flags] -cc 'gcc -O2' -cc 'clang -O3' FILE.c... [-- LINK ARGS]\n"
             "cperf ab [flags] -col /KEY [BINARY]",
    .details =
        "OLD and NEW are benchmark binaries or Go test binaries. With -old-env or -new-env,\n"
        "one program can be both sides.",
    .example = "cperf ab -fail-above 'ns/op=2%,allocs/op=0' main/bench patch/bench",
    .main = ab_main,
};
