/* What all forms of explain's report share, and the forms for programs: JSON and Markdown. */
#include "report/explain_report.h"

#include "analysis/explain/words.h"
#include "report/json.h"
#include "report/markdown.h"
#include "report/paired_report.h"

#include <math.h>
#include <string.h>

void finding_title(const struct finding *finding, struct buffer *out)
{
    buffer_printf(out, "%s in %s: ", finding->kind, side_name(finding->side));
    put_short_name(finding->function, out);
    if (finding->line)
        buffer_printf(out, ", %s:%d", basename(finding->file), finding->line);
}

static json_t *json_if_known(double value)
{
    return isfinite(value) ? json_real(value) : NULL;
}

static json_t *json_factor(double factor)
{
    if (factor == 0)
        return NULL;
    return factor == round(factor) ? json_integer((json_int_t)factor) : json_if_known(factor);
}

static json_t *finding_json(const struct finding *finding)
{
    return json_pack("{ss ss so so* so* so* ss so so* so*}", "kind", finding->kind, "side",
                     side_name(finding->side), "function", json_text(finding->function), "file",
                     *finding->file ? json_text(finding->file) : NULL, "line",
                     finding->line ? json_integer(finding->line) : NULL, "factor",
                     json_factor(finding->factor), "evidence", evidence_name(finding->evidence),
                     "text", json_text(finding->text), "instructions",
                     json_if_known(finding->instructions), "ns", json_if_known(finding->ns));
}

json_t *report_json(const struct report *report)
{
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < report->count; i++) {
        const struct explanation *explanation = &report->benchmarks[i];
        json_t *benchmark = comparison_json(&explanation->measured);
        json_t *findings = json_array(), *notes = json_object_get(benchmark, "notes");
        for (size_t j = 0; j < explanation->finding_count; j++)
            json_array_append_new(findings, finding_json(&explanation->findings[j]));
        for (size_t j = 0; j < explanation->notes.count; j++)
            json_array_append_new(notes, json_text(explanation->notes.items[j]));
        json_object_set_new(benchmark, "findings", findings);
        if (explanation->verdict && *explanation->verdict)
            json_object_set_new(benchmark, "verdict", json_text(explanation->verdict));
        if (explanation->remainder && *explanation->remainder)
            json_object_set_new(benchmark, "remainder", json_text(explanation->remainder));
        json_array_append_new(benchmarks, benchmark);
    }
    return benchmarks;
}

static void put_escaped(struct buffer *out, const char *before, struct buffer *text,
                        const char *after)
{
    if (text->size) {
        buffer_puts(out, before);
        markdown_escape(out, text->data);
        buffer_puts(out, after);
    }
    buffer_clear(text);
}

static void explanation_markdown(const struct explanation *explanation, bool with_cpu,
                                 struct buffer *out)
{
    struct buffer text = {0};
    comparison_heading(&explanation->measured, with_cpu, &text);
    text.data[--text.size] = '\0';
    put_escaped(out, "\n### ", &text, "\n");
    buffer_puts(&text, explanation->verdict);
    put_escaped(out, "\n", &text, "\n");
    for (size_t i = 0; i < explanation->finding_count; i++) {
        buffer_printf(out, "%s%zu.", i ? "" : "\n", i + 1);
        finding_title(&explanation->findings[i], &text);
        put_escaped(out, " **", &text, "**");
        finding_effect(&explanation->findings[i], &text);
        put_escaped(out, " (", &text, ")");
        buffer_puts(&text, explanation->findings[i].text);
        put_escaped(out, ": ", &text, "\n");
    }
    buffer_puts(&text, explanation->remainder);
    put_escaped(out, "\n", &text, "\n");
    for (size_t i = 0; i < explanation->notes.count; i++) {
        buffer_puts(&text, explanation->notes.items[i]);
        put_escaped(out, "\nNote: ", &text, ".\n");
    }
    buffer_free(&text);
}

void report_markdown(const struct report *report, struct buffer *out)
{
    for (size_t i = 0; i < report->count; i++)
        if (report->benchmarks[i].measured.status == COMPARED)
            explanation_markdown(&report->benchmarks[i], report->with_cpu, out);
}
