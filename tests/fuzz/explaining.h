/* All that `cperf explain` does once it has profiles. */
#pragma once

#include "analysis/explain/explain.h"
#include "base/memory.h"
#include "report/explain_report.h"
#include "report/html/page.h"
#include "tests/fuzz/fuzz.h"

static inline void measure(struct comparison *measured, double new_ns)
{
    enum { PAIRS = 6 };
    *measured = (struct comparison){
        .name = xstrdup("BenchmarkFuzz"), .threads = 1, .labels = {xstrdup("a"), xstrdup("b")}};
    for (int i = 0; i < PAIRS; i++) {
        struct result_pair *pair = ARRAY_PUSH(measured->pairs, measured->pair_count);
        result_set(&pair->sides[OLD], "ns/op", 100);
        result_set(&pair->sides[NEW], "ns/op", new_ns + i);
    }
    comparison_summarize(measured, 0.05);
}

/* The old side takes 100 ns. */
static inline void explain_in_every_format(const struct side_profiles profiles[SIDES],
                                           struct binaries *binaries, double new_ns)
{
    struct comparison measured;
    struct report report = {.alpha = 0.05};
    struct buffer out = {0};
    struct error err;
    measure(&measured, new_ns);
    ARRAY_PUSH(report.benchmarks, report.count)->measured = measured;
    if (explain(report.benchmarks, profiles, binaries, &err)) {
        explanation_text(&report, 0, true, &out);
        explanation_markdown(report.benchmarks, &out);
        report_html(&report, &(struct paired_run){.gate = &(struct gate){0}}, &out);
        json_t *json = report_json(&report);
        REQUIRE(json_array_size(json) == 1);
        REQUIRE(json_array_size(json_object_get(json_array_get(json, 0), "findings")) ==
                report.benchmarks->finding_count);
        json_decref(json);
    }
    buffer_free(&out);
    report_free(&report);
    comparison_free(&measured);
}
