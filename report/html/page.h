/* The report of `cperf explain` as one HTML page, which has no script and loads nothing. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "analysis/explain/report.h"

/* Appends the page, with the run's notes, and its gate's verdict if that has limits. */
void report_html(const struct report *report, const struct paired_run *run, struct buffer *out);
