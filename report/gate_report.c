/* Words the gate's verdict. */
#include "report/gate_report.h"

#include "report/format/formats.h"
#include "report/format/json.h"

void gate_describe_with(const struct gate *gate, const struct strings *reasons,
                        struct document *document)
{
    if (!gate->count)
        return;
    struct buffer text = {0};
    size_t judged = 0;
    for (size_t i = 0; i < gate->count; i++) {
        buffer_printf(&text, "%s%s=%s", i ? ", " : " (", gate->limits[i].unit,
                      gate->limits[i].text);
        judged += gate->limits[i].judged;
    }
    bool failed = gate->failures.count;
    if (failed)
        buffer_puts(&text, "):");
    else
        buffer_printf(&text, ") on %zu comparison%s.", judged, judged == 1 ? "" : "s");
    document_paragraph(document, &(struct paragraph){failed ? "Gate failed" : "Gate passed",
                                                     text.data, .items = *reasons});
    buffer_free(&text);
}

void gate_describe(const struct gate *gate, struct document *document)
{
    gate_describe_with(gate, gate->failures.count ? &gate->failures : &gate->doubts, document);
}

void gate_text(const struct gate *gate, struct buffer *out)
{
    gate_describe(gate, &(struct document){&format_text, .out = out});
}

json_t *gate_json(const struct gate *gate)
{
    if (!gate->count)
        return NULL;
    return json_pack("{sb so so}", "passed", !gate->failures.count, "failures",
                     json_texts(&gate->failures), "doubts", json_texts(&gate->doubts));
}
