/* Prints and saves what a paired run found. */
#include "cli/ab_output.h"

#include "base/cleanup.h"
#include "base/file.h"
#include "base/memory.h"
#include "cli/common/console.h"
#include "report/gate_report.h"
#include "report/results.h"

/* Without a run, it only checks the files. */
static bool save(const char *folder, const struct paired_run *run, struct error *err)
{
    bool ok = true;
    for (int side = OLD; folder && ok && side < SIDES; side++) {
        char *path = xprintf("%s/%s.txt", folder, side_name(side));
        struct buffer out = {0};
        if (run)
            results_of_side(run, side, &out);
        ok = run ? file_write(path, out.data, out.size, err) : file_check_writable(path, err);
        buffer_free(&out);
        free(path);
    }
    return ok;
}

bool ab_output_start(const struct ab_request *request, struct error *err)
{
    interrupt_catch();
    return !request->save || (folder_make(request->save, err) && save(request->save, NULL, err));
}

bool ab_output_latest(const struct ab_request *request, const struct paired_run *run,
                      struct buffer *text, struct error *err)
{
    console_notes(&run->notes);
    console_notes(&run->comparisons[run->count - 1].notes);
    save(request->save, run, IGNORE_ERROR); /* ab_output_end reports it */
    bool ok = !text->size || console_write(text, err);
    buffer_free(text);
    return ok;
}

int ab_output_end(const struct command *command, const struct ab_request *request,
                  const struct paired_run *run, struct buffer *report)
{
    struct buffer verdict = {0};
    struct error err;
    console_clear();
    console_notes(&run->notes);
    if (request->options.run.list)
        buffer_clear(report);
    for (size_t i = 0; i < run->names.count; i++)
        buffer_printf(report, "%s\n", run->names.items[i]);
    int status = command_print(command, report, run->gate->failures.count ? EXIT_GATE : EXIT_FINE);
    if (run->count || run->interrupted)
        gate_text(run->gate, &verdict);
    console_aside_lines(&verdict);
    bool saves = !request->options.run.list && (run->count || !run->interrupted);
    if ((saves && !save(request->save, run, &err)) || !paired_run_check(run, &err))
        status = command_failed(command, &err);
    if (interrupt_signal())
        cleanup_raise(interrupt_signal());
    return status;
}
