/* Results in the JSON of Google Benchmark 1.7. */
#pragma once

#include "benchfmt/gbench.h"
#include "benchfmt/result.h"

struct gbench_report;

struct gbench_report *gbench_report_new(const struct gbench_context *context,
                                        const char *executable);
/* Says whose runs follow; NULL for no case's. A family that this ends adds its complexity note. */
void gbench_report_enter(struct gbench_report *report, const struct gbench_case *next,
                         size_t repetitions, struct notes *notes);
/* Each adds one repetition of that case. cperf's own units stand as counters. */
void gbench_report_add_run(struct gbench_report *report, const struct result *result);
void gbench_report_add_void(struct gbench_report *report, bool is_error, const char *message);
/* Appends the documents for standard output and for --benchmark_out, and frees the report. */
void gbench_report_finish(struct gbench_report *report, struct buffer *screen, struct buffer *file,
                          struct notes *notes);
