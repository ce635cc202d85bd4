/* The JSON and Markdown documents. */
#include "cli/ab/report.h"

#include "cli/ab/objects.h"
#include "report/escape.h"
#include "report/paired_report.h"

static json_t *gate_json(const struct gate *gate)
{
    if (!gate->count)
        return NULL;
    json_t *failures = json_array();
    for (size_t i = 0; i < gate->failures.count; i++)
        json_array_append_new(failures, json_text(gate->failures.items[i]));
    return json_pack("{sb so}", "passed", !gate->failures.count, "failures", failures);
}

void ab_report_json(const struct ab *ab, json_t *benchmarks, struct buffer *out)
{
    json_t *document =
        json_pack("{so sf so so*}", "benchmarks", benchmarks, "alpha", ab->request->alpha,
                  "objects", objects_json(ab), "gate", gate_json(&ab->request->gate));
    json_put_document(out, document);
}

void ab_report_markdown(const struct ab *ab, struct buffer *out)
{
    gate_markdown(&ab->request->gate, out);
    buffer_puts(out, ab->request->gate.count ? "\n" : "");
    comparisons_markdown(ab->comparisons, ab->count, ab->request->alpha, ab->with_cpu, out);
    buffer_puts(out, "\n");
    objects_text(ab, true, out);
}
