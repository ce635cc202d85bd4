/* The report of `cperf explain` as one HTML page, which has no script and loads nothing. */
#pragma once

#include "analysis/compare/gate.h"
#include "analysis/explain/report.h"

/* Appends the page, with the gate's verdict if it has limits. */
void report_html(const struct report *report, const struct gate *gate, struct buffer *out);
