/* What all forms of explain's report share, and the forms for programs: JSON and Markdown. */
#include "report/explain_report.h"

#include "analysis/code/ledger.h"
#include "analysis/explain/detect/words.h"
#include "base/memory.h"
#include "benchfmt/units.h"
#include "report/format/json.h"
#include "report/format/markdown.h"
#include "report/paired_report.h"

#include <math.h>
#include <string.h>

/* Of a cost in one op. */
#define LEAST_NOTABLE 0.05

bool unit_is_notable(const struct paired_unit *unit)
{
    bool always = strcmp(unit->unit, "ns/op") == 0 || strstr(unit->unit, "instructions/op") ||
                  unit_is_share(unit->unit);
    bool moved = (unit->significant || isnan(unit->p)) && strstr(unit->unit, "/op") &&
                 fabs(unit->values[NEW] - unit->values[OLD]) >= LEAST_NOTABLE;
    return unit->pairs && (always || moved);
}

void finding_title(const struct finding *finding, struct buffer *out)
{
    buffer_puts(out, finding->kind);
    if (finding->side != NO_SIDE)
        buffer_printf(out, " in %s", side_name(finding->side));
    buffer_puts(out, ": ");
    put_short_name(finding->function, out);
    if (finding->line)
        buffer_printf(out, ", %s:%d", basename(finding->file), finding->line);
}

void put_own_units(const struct comparison *measured, struct buffer *out)
{
    for (size_t i = 0, shown = 0; i < measured->unit_count; i++) {
        const struct paired_unit *unit = &measured->units[i];
        if ((strstr(unit->unit, "/op") || unit_is_share(unit->unit)) &&
            (!shown || unit->values[NEW] >= LEAST_NOTABLE))
            buffer_printf(out, "%s%s %s", shown++ ? ", " : "", grouped(unit->values[NEW]).text,
                          unit->unit);
    }
}

char *explanation_heading(const struct explanation *explanation, bool with_cpu)
{
    const struct comparison *measured = &explanation->measured;
    char *name = comparison_name(measured, with_cpu);
    char *heading = explanation->alone ? xprintf("%s   %s", name, measured->labels[NEW])
                                       : xprintf("%s   %s -> %s", name, measured->labels[OLD],
                                                 measured->labels[NEW]);
    free(name);
    return heading;
}

char *explanation_excuse(const struct explanation *explanation)
{
    const struct comparison *measured = &explanation->measured;
    if (!explanation->alone)
        return comparison_excuse(measured);
    return xprintf("%s: %s", measured->status == SIDE_FAILED ? "failed" : "skipped",
                   measured->message);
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
    return json_pack("{ss ss* so so* so* so* ss so ss so* so* so*}", "kind", finding->kind, "side",
                     finding->side == NO_SIDE ? NULL : side_name(finding->side), "function",
                     json_text(finding->function), "file",
                     *finding->file ? json_text(finding->file) : NULL, "line",
                     finding->line ? json_integer(finding->line) : NULL, "factor",
                     json_factor(finding->factor), "evidence", evidence_name(finding->evidence),
                     "text", json_text(finding->text), "advice", finding->advice, "speedup",
                     json_if_known(finding->speedup), "instructions",
                     json_if_known(finding->instructions), "ns", json_if_known(finding->ns));
}

static json_t *figures_json(const struct place_figures *figures, bool with_classes)
{
    json_t *classes = with_classes && !isnan(figures->instructions) ? json_object() : NULL;
    for (enum instruction_class class = 0; classes && class < CLASS_COUNT; class ++)
        if (figures->classes[class] > 0)
            json_set(classes, class_name(class), json_real(figures->classes[class]));
    return json_pack("{so* so* so* so* so* so* so*}", "instructions",
                     json_if_known(figures->instructions), "calls", json_if_known(figures->calls),
                     "ns", json_if_known(figures->ns), "ns_low", json_if_known(figures->ns_low),
                     "ns_high", json_if_known(figures->ns_high), "time_share",
                     json_if_known(figures->time_share), "classes", classes);
}

static json_t *places_json(const struct place_table *table, bool alone)
{
    json_t *places = json_array();
    for (const struct place_row *row = table->rows; row < table->rows + table->count; row++) {
        json_t *place = json_pack("{so so* so* so*}", "function", json_text(row->function), "file",
                                  *row->file ? json_text(row->file) : NULL, "line",
                                  row->line ? json_integer(row->line) : NULL, "callee",
                                  *row->callee ? json_text(row->callee) : NULL);
        if (alone)
            json_object_update_new(place, figures_json(&row->sides[NEW], !*row->callee));
        for (int side = OLD; !alone && side < SIDES; side++)
            json_set(place, side_name(side), figures_json(&row->sides[side], !*row->callee));
        json_array_append_new(places, place);
    }
    return places;
}

/* One build has a value where two have a comparison. */
static json_t *measured_json(const struct explanation *explanation)
{
    const struct comparison *measured = &explanation->measured;
    const double *modelled = explanation->modelled_ns;
    json_t *benchmark = comparison_json(measured);
    if (modelled[NEW] > 0)
        json_set(benchmark, "modelled_ns",
                 explanation->alone ? json_real(modelled[NEW])
                                    : json_pack("{so* sf}", "old",
                                                modelled[OLD] > 0 ? json_real(modelled[OLD]) : NULL,
                                                "new", modelled[NEW]));
    if (!explanation->alone)
        return benchmark;
    json_t *units = json_object();
    for (size_t i = 0; i < measured->unit_count; i++)
        json_set(units, measured->units[i].unit, json_figure(measured->units[i].values[NEW]));
    json_t *own = json_pack(
        "{sO sO so sO sO* so sO sO sO*}", "name", json_object_get(benchmark, "name"), "cpu",
        json_object_get(benchmark, "cpu"), "build", json_text(measured->labels[NEW]), "status",
        json_object_get(benchmark, "status"), "error", json_object_get(benchmark, "error"), "units",
        units, "notes", json_object_get(benchmark, "notes"), "warnings",
        json_object_get(benchmark, "warnings"), "modelled_ns",
        json_object_get(benchmark, "modelled_ns"));
    if (measured->status == COMPARED)
        json_set(own, "status", json_string("measured"));
    json_decref(benchmark);
    return own;
}

json_t *report_json(const struct report *report)
{
    json_t *benchmarks = json_array();
    for (size_t i = 0; i < report->count; i++) {
        const struct explanation *explanation = &report->benchmarks[i];
        json_t *benchmark = measured_json(explanation);
        json_t *findings = json_array(), *notes = json_object_get(benchmark, "notes");
        for (size_t j = 0; j < explanation->finding_count; j++)
            json_array_append_new(findings, finding_json(&explanation->findings[j]));
        for (size_t j = 0; j < explanation->notes.count; j++)
            json_array_append_new(notes, json_text(explanation->notes.items[j]));
        json_object_set_new(benchmark, "findings", findings);
        json_set(benchmark, "places", places_json(&explanation->places, explanation->alone));
        json_set(benchmark, "library_calls",
                 places_json(&explanation->library_calls, explanation->alone));
        if (explanation->verdict && *explanation->verdict)
            json_object_set_new(benchmark, "verdict", json_text(explanation->verdict));
        if (explanation->remainder && *explanation->remainder)
            json_object_set_new(benchmark, "remainder", json_text(explanation->remainder));
        json_array_append_new(benchmarks, benchmark);
    }
    return benchmarks;
}

json_t *explain_json(const struct report *report, const struct paired_run *run)
{
    if (!report->alone)
        return paired_json(run, report_json(report));
    return json_with_notes(
        json_pack("{so sb}", "benchmarks", report_json(report), "interrupted", run->interrupted),
        &run->notes);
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

void explanation_markdown(const struct explanation *explanation, struct buffer *out)
{
    struct buffer text = {0};
    if (explanation->measured.status != COMPARED) {
        char *why = explanation_excuse(explanation);
        buffer_puts(&text, why);
        free(why);
        put_escaped(out, "\n", &text, "\n");
        buffer_free(&text);
        return;
    }
    if (explanation->alone)
        put_own_units(&explanation->measured, &text);
    buffer_puts(&text, explanation->verdict);
    put_escaped(out, "\n", &text, "\n");
    for (size_t i = 0; i < explanation->finding_count; i++) {
        buffer_printf(out, "%s%zu.", i ? "" : "\n", i + 1);
        finding_title(&explanation->findings[i], &text);
        put_escaped(out, " **", &text, "**");
        finding_effect(&explanation->findings[i], &text);
        if (explanation->findings[i].evidence != EVIDENCE_EXACT)
            buffer_printf(&text, "%s%s", text.size ? "; " : "",
                          evidence_name(explanation->findings[i].evidence));
        put_escaped(out, " (", &text, ")");
        buffer_printf(&text, "%s %s", explanation->findings[i].text,
                      explanation->findings[i].advice);
        put_escaped(out, ": ", &text, "\n");
    }
    buffer_puts(&text, explanation->remainder);
    put_escaped(out, "\n", &text, "\n");
    places_describe(explanation, &(struct document){&format_markdown, .out = out, .begun = true});
    for (size_t i = 0; i < explanation->notes.count; i++) {
        buffer_puts(&text, explanation->notes.items[i]);
        put_escaped(out, "\nNote: ", &text, ".\n");
    }
    buffer_free(&text);
}
