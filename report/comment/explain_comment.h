/* What `cperf explain` found, as a comment. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "analysis/explain/report.h"
#include "report/comment/comment.h"

/* Adds the parts of paired_comment, and each benchmark's findings. */
void explain_comment(const struct report *report, const struct paired_run *run,
                     struct comment *comment);
