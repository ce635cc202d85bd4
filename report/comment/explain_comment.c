/* Puts the findings among the parts of a comment. */
#include "report/comment/explain_comment.h"

#include "report/comment/paired_comment.h"
#include "report/explain_report.h"

#include <stdlib.h>

static void add_findings(const void *context, size_t index, const char *heading,
                         struct document *document)
{
    const struct report *report = context;
    document_heading(document, heading);
    explanation_markdown(&report->benchmarks[index], document->out);
}

void explain_comment(const struct report *report, const struct paired_run *run,
                     struct comment *comment)
{
    if (!report->alone) {
        paired_comment(run, add_findings, report, comment);
        return;
    }
    struct notes notes = {0};
    notes_extend(&notes, &run->notes);
    for (size_t i = 0; i < run->count; i++)
        notes_extend(&notes, &run->comparisons[i].notes);
    document_warnings(comment_add(comment, "warnings"), &notes);
    struct document *findings = comment_add(comment, "findings");
    for (size_t i = 0; i < report->count; i++) {
        char *heading = explanation_heading(&report->benchmarks[i], report->with_cpu);
        add_findings(report, i, heading, findings);
        free(heading);
    }
    comment_add_notes(comment, &notes);
    notes_free(&notes);
}
