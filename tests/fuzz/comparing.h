/* All that `cperf compare` does, on bytes in memory. */
#pragma once

#include "report/comment/compare_comment.h"
#include "report/compare_report.h"
#include "report/gate_report.h"
#include "tests/fuzz/fuzz.h"

static inline void report_tables(struct file_comparison *comparison)
{
    struct buffer out = {0};
    files_compare(comparison, 0.05, 0.95);
    gate_text(comparison->gate, &out);
    compare_report(comparison, &format_text, &out, &out);
    compare_report(comparison, &format_csv, &out, &out);
    compare_comment(comparison, &out);
    compare_report(comparison, &format_json, &out, &out);
    compare_report(comparison, &format_html, &out, &out);
    REQUIRE(strlen(buffer_text(&out)) == out.size);
    buffer_free(&out);
}

static inline void compare_texts(const struct arrangement *arrangement, const char *limits,
                                 const struct buffer *old, const struct buffer *new)
{
    struct error err;
    struct gate gate = {0};
    struct samples *samples = samples_new(arrangement, &err);
    struct file_comparison comparison = {samples, .gate = &gate};
    if (samples && (!*limits || gate_parse(limits, &gate, &err)) &&
        samples_parse(samples, old->data, old->size, "old", &err) &&
        (!new->size || samples_parse(samples, new->data, new->size, "new", &err)) && samples->count)
        report_tables(&comparison);
    file_comparison_free(&comparison);
    gate_free(&gate);
}
