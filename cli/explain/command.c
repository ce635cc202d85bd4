/* `cperf explain`. */
#include "base/file.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "cli/explain/explainer.h"
#include "cli/outputs.h"
#include "cli/values.h"
#include "report/html/page.h"

static bool flag_page(const char *text, void *field, struct error *err)
{
    if (is_named_as_profile(text))
        return error_set(err, "that is the name of a profile; name the file to write");
    return flag_output(text, field, err);
}

static const struct flag explain_flags[] = {
    {"brief", NULL, flag_bool, offsetof(struct explainer, brief),
     "print the findings without the code"},
    {"html", "FILE", flag_page, offsetof(struct explainer, html_path),
     "also write the report as one self-contained page, with a flame graph"},
    {0},
};

int explainer_write_page(const struct explainer *explainer, int status)
{
    if (!explainer->html_path)
        return status;
    struct error err;
    struct buffer page = {0};
    report_html(&explainer->report, &explainer->request.gate, &page);
    bool ok = file_write(explainer->html_path, page.data, page.size, &err);
    buffer_free(&page);
    return ok ? status : command_failed(&explain_command, &err);
}

int explainer_add(struct explainer *explainer, const struct comparison *comparison,
                  const struct side_profiles profiles[SIDES], struct strings *notes)
{
    struct report *report = &explainer->report;
    struct explanation *explanation = ARRAY_PUSH(report->benchmarks, report->count);
    *explanation = (struct explanation){.measured = *comparison, .notes = *notes};
    *notes = (struct strings){0};
    struct error err;
    if (comparison->status == COMPARED &&
        !explain(explanation, profiles, &explainer->binaries, &err))
        return command_failed(&explain_command, &err);
    if (explainer->request.format != &format_text)
        return EXIT_FINE;
    struct buffer text = {0};
    buffer_puts(&text, report->count > 1 ? "\n" : "");
    explanation_text(report, report->count - 1, !explainer->brief, &text);
    return command_print(&explain_command, &text, EXIT_FINE);
}

static bool names_a_profile(const struct operands *operands)
{
    for (size_t i = 0; i < operands->count; i++)
        if (looks_like_profile(operands->items[i]))
            return true;
    return false;
}

static int explain_sides(struct explainer *explainer)
{
    const struct ab_request *request = &explainer->request;
    struct error err;
    if (explainer->html_path && !file_check_writable(explainer->html_path, &err))
        return command_failed(&explain_command, &err);
    bool saved = !request->sides.cc.count && names_a_profile(&request->operands);
    return saved ? explain_saved(explainer) : explain_live(explainer);
}

static int explain_main(int argc, char **argv)
{
    struct explainer explainer = {0};
    struct ab_request *request = &explainer.request;
    ab_request_parse(request, &explain_command, (struct flag_set){explain_flags, &explainer}, argc,
                     argv);
    explainer.report.alpha = request->alpha;
    int status = explain_sides(&explainer);
    report_free(&explainer.report);
    binaries_free(&explainer.binaries);
    ab_request_free(request);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "compare two builds, and name the cause of the difference, down to the loop",
    .usage = "cperf explain [flags] OLD NEW\n"
             "cperf explain [flags] -cc 'gcc -O2' -cc 'clang -O3' FILE.c... [-- LINK ARGS]\n"
             "cperf explain [flags] -col /KEY [BINARY]\n"
             "cperf explain [flags] OLD.pb.gz NEW.pb.gz",
    .details = "It measures as `cperf ab` does, profiles both sides, and compares the code that\n"
               "ran. Saved pprof files, Go's and Rust's too, need the binaries that they name.",
    .example = "cperf explain -bench 'Varints/samples=2000$' -col /impl",
    .main = explain_main,
};
