/* `cperf ab`. */
#include "cli/ab/objects.h"
#include "cli/ab/report.h"
#include "cli/commands.h"
#include "report/paired_report.h"

/* Text comes out as it is measured, so that an interrupted run keeps what it has. */
static int run_with_text(struct ab *ab)
{
    struct buffer out = {0};
    int status = EXIT_FINE;
    while (status == EXIT_FINE && ab_next(ab)) {
        const struct comparison *comparison = &ab->comparisons[ab->count - 1];
        buffer_puts(&out, ab->count > 1 ? "\n" : "");
        comparison_heading(comparison, ab->with_cpu, &out);
        comparison_text(comparison, ab->request->alpha, &out);
        status = command_print(&ab_command, &out, status);
    }
    buffer_puts(&out, "\n");
    objects_text(ab, false, &out);
    if (out.size == 1 || status != EXIT_FINE)
        buffer_clear(&out);
    return ab_conclude(ab, command_print(&ab_command, &out, status));
}

static int run_with_document(struct ab *ab)
{
    while (ab_next(ab))
        continue;
    int status = ab_conclude(ab, EXIT_FINE);
    struct buffer out = {0};
    if (ab->request->format == AB_MARKDOWN) {
        ab_report_markdown(ab, &out);
    } else {
        json_t *benchmarks = json_array();
        for (size_t i = 0; i < ab->count; i++)
            json_array_append_new(benchmarks, comparison_json(&ab->comparisons[i]));
        ab_report_json(ab, benchmarks, &out);
    }
    return command_print(&ab_command, &out, status);
}

static int ab_main(int argc, char **argv)
{
    struct ab_request request;
    struct ab ab;
    ab_request_parse(&request, &ab_command, (struct flag_set){0}, argc, argv);
    int status = ab_open(&ab, &ab_command, &request);
    if (status == EXIT_FINE && !request.run.list)
        status = request.format == AB_TEXT ? run_with_text(&ab) : run_with_document(&ab);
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
