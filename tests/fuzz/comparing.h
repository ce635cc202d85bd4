/* All that `cperf compare` does, on bytes in memory. */
#pragma once

#include "analysis/compare/remarks.h"
#include "analysis/compare/table_gate.h"
#include "report/table_format.h"
#include "tests/fuzz/fuzz.h"

static inline void report_tables(struct samples *samples, const char *ignore, struct gate *gate)
{
    struct tables *tables = tables_new(samples, 0.05, 0.95);
    struct strings remarks = {0};
    struct buffer out = {0};
    remark_on_time(tables, &remarks);
    remark_on_sources(tables, &remarks);
    remark_on_origins(tables, &remarks);
    remark_on_separation(tables, ignore, &remarks);
    tables_judge(tables, gate);
    gate_finish(gate);
    gate_text(gate, &out);
    gate_markdown(gate, &out);
    tables_text(tables, &out);
    tables_csv(tables, &out, &out);
    tables_markdown(tables, &out);
    REQUIRE(strlen(buffer_text(&out)) == out.size);
    buffer_free(&out);
    strings_free(&remarks);
    tables_free(tables);
}

static inline void compare_texts(const struct arrangement *arrangement, const char *limits,
                                 const struct buffer *old, const struct buffer *new)
{
    struct error err;
    struct gate gate = {0};
    struct samples *samples = samples_new(arrangement, &err);
    if (samples && (!*limits || gate_parse(limits, &gate, &err)) &&
        samples_parse(samples, old->data, old->size, "old", &err) &&
        (!new->size || samples_parse(samples, new->data, new->size, "new", &err)) && samples->first)
        report_tables(samples, arrangement->ignore, &gate);
    samples_free(samples);
    gate_free(&gate);
}
