/* Describes paired comparisons: a table for each as it finishes, or one table of them all. */
#include "report/paired_report.h"

#include "analysis/compare/time_split.h"
#include "base/memory.h"
#include "benchfmt/scale.h"
#include "report/format/json.h"
#include "report/gate_report.h"

#include <inttypes.h>
#include <math.h>

const char *paired_unit_verdict(const struct paired_unit *unit)
{
    if (!unit->significant)
        return "no change found";
    if (unit->moved)
        return "moved";
    bool rose = unit->values[NEW] > unit->values[OLD];
    enum better better = unit_better(NULL, unit->unit);
    /* When one share falls another rises, however much faster the code is. */
    if (better == BETTER_UNKNOWN || unit_is_share(unit->unit))
        return rose ? "higher" : "lower";
    if (rose != (better == BETTER_HIGHER))
        return "worse";
    return unit->by_failing ? "fails more often" : "better";
}

const char *paired_change_suffix(const struct paired_unit *unit)
{
    return unit_is_share(unit->unit) ? " pt" : "%";
}

void paired_interval_text(const struct paired_unit *unit, int decimals, struct buffer *out)
{
    const double ends[] = {unit->low, unit->high};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        buffer_puts(out, i ? ", " : "[");
        if (isinf(ends[i]))
            buffer_puts(out, ends[i] < 0 ? "-∞" : "+∞");
        else
            buffer_printf(out, "%+.*f%s", decimals, 100 * ends[i], paired_change_suffix(unit));
    }
    buffer_puts(out, "]");
}

void paired_unit_columns(struct report_table *table, const char *first, double alpha)
{
    table_add_column(table, COLUMN_TEXT, "%s", first);
    table_add_column(table, COLUMN_NUMBER, "old");
    table_add_column(table, COLUMN_NUMBER, "new");
    table_add_column(table, COLUMN_NUMBER, "change");
    table_add_column(table, COLUMN_TEXT, "%g%% interval", 100 - 100 * alpha);
}

struct report_cell *paired_unit_cells(struct report_table *table, const struct paired_unit *unit)
{
    char *tidy = unit_tidy(unit->unit, NULL);
    table_add_cell(table, "%s", tidy);
    free(tidy);
    for (int side = OLD; side < SIDES; side++) {
        double value = unit->values[side];
        table_add_cell(table, "%s", isnan(value) ? "" : scaled_in_unit(value, unit->unit).text);
    }
    if (isnan(unit->change))
        table->next_column++;
    else
        table_add_cell(table, "%+.2f%s", 100 * unit->change, paired_change_suffix(unit));
    if (unit->low < unit->high) {
        struct buffer interval = {0};
        paired_interval_text(unit, 2, &interval);
        table_add_cell(table, "%s", interval.data);
        buffer_free(&interval);
    } else {
        table->next_column++;
    }
    if (paired_unit_excuse(unit))
        return table_add_cell(table, "%s", paired_unit_excuse(unit));
    if (unit->low == 0 && unit->high == 0)
        return table_add_cell(table, "equal");
    return table_add_cell(table, "%s (p=%.3f)", paired_unit_verdict(unit), unit->p);
}

static void put_time_split(const struct comparison *comparison, struct buffer *out)
{
    const struct paired_unit *time = comparison_unit(comparison, "ns/op");
    struct result centres[SIDES] = {0};
    for (size_t i = 0; i < comparison->unit_count; i++)
        for (int side = OLD; side < SIDES; side++)
            result_set(&centres[side], comparison->units[i].unit,
                       comparison->units[i].values[side]);
    struct buffer line = {0};
    if (time && time->significant && time_split(&centres[OLD], &centres[NEW], &line))
        buffer_printf(out, "  %s\n", line.data);
    buffer_free(&line);
    result_free(&centres[OLD]);
    result_free(&centres[NEW]);
}

char *comparison_coverage(const struct comparison *comparison)
{
    struct buffer text = {0};
    if (!comparison->span)
        return xstrdup("");
    buffer_printf(&text, "covers %" PRIu64 " consecutive op%s", comparison->span,
                  comparison->span == 1 ? "" : "s");
    if (comparison->offsets > 1)
        buffer_printf(&text, ", at %u offsets of the code", comparison->offsets);
    if (comparison->same_code)
        buffer_printf(&text, "; the same code on both sides%s",
                      comparison->moved ? ", at other addresses" : "");
    return buffer_take(&text);
}

void comparison_text(const struct comparison *comparison, double alpha, struct buffer *out)
{
    if (comparison->status != COMPARED) {
        char *why = comparison_excuse(comparison);
        for (char *rest = why, *line; (line = strsep(&rest, "\n"));)
            buffer_printf(out, "  %s\n", line);
        free(why);
        return;
    }
    struct report_table table = {0};
    paired_unit_columns(&table, "", alpha);
    table_add_column(&table, COLUMN_TEXT, "%zu pair%s", comparison->pair_count,
                     comparison->pair_count == 1 ? "" : "s");
    for (size_t i = 0; i < comparison->unit_count; i++) {
        paired_unit_cells(&table, &comparison->units[i]);
        table_end_row(&table);
    }
    document_table(&(struct document){&format_text, .out = out}, &table);
    put_time_split(comparison, out);
    char *coverage = comparison_coverage(comparison);
    if (*coverage)
        buffer_printf(out, "  %s\n", coverage);
    free(coverage);
}

static void add_comparison(struct report_table *table, const struct comparison *one, bool with_cpu)
{
    char *name = comparison_name(one, with_cpu);
    table_add_cell(table, "%s (%s → %s)", name, one->labels[OLD], one->labels[NEW]);
    free(name);
    for (size_t i = 0; i < one->unit_count; i++) {
        table->next_column = 1;
        paired_unit_cells(table, &one->units[i]);
        table_end_row(table);
    }
    if (one->unit_count)
        return;
    char *why = one->status == COMPARED ? xstrdup("") : comparison_excuse(one);
    table->next_column = table->column_count - 1;
    table_add_cell(table, "%s", why);
    table_end_row(table);
    free(why);
}

void paired_describe_objects(const struct paired_run *run, struct document *document)
{
    const struct loaded *groups[] = {&run->loaded[OLD], &run->loaded[NEW], &run->shared};
    struct paragraph paragraph = {.text = "Code that the sides load, with build ids:"};
    bool differ = groups[OLD]->paths.count || groups[NEW]->paths.count;
    for (int group = OLD; differ && group <= SIDES; group++) {
        for (size_t i = 0; i < groups[group]->paths.count; i++) {
            strings_add(&paragraph.terms, group < SIDES ? side_name(group) : "both");
            strings_adopt(&paragraph.items, xprintf("%s (%s)", groups[group]->paths.items[i],
                                                    groups[group]->ids.items[i]));
        }
    }
    if (!differ)
        paragraph.text = "Both sides load the same code.";
    if (differ || (run->shared.paths.count && !run->one_program))
        document_paragraph(document, &paragraph);
    strings_free(&paragraph.terms);
    strings_free(&paragraph.items);
}

static void paired_describe(const struct paired_run *run, struct document *document)
{
    struct report_table table = {0};
    struct notes notes = {0};
    table_add_column(&table, COLUMN_TEXT, "benchmark");
    paired_unit_columns(&table, "unit", run->alpha);
    table_add_column(&table, COLUMN_TEXT, "verdict");
    for (size_t i = 0; i < run->count; i++) {
        add_comparison(&table, &run->comparisons[i], run->with_cpu);
        notes_extend(&notes, &run->comparisons[i].notes);
    }
    notes_extend(&notes, &run->notes);
    gate_describe(run->gate, document);
    document_warnings(document, &notes);
    document_table(document, &table);
    paired_describe_objects(run, document);
    document_notes(document, &notes);
    notes_free(&notes);
}

json_t *comparison_json(const struct comparison *comparison)
{
    static const char *const statuses[] = {[COMPARED] = "compared",
                                           [ONE_SIDED] = "one-sided",
                                           [SIDE_FAILED] = "failed",
                                           [SIDE_SKIPPED] = "skipped"};
    json_t *units = json_object();
    for (size_t i = 0; i < comparison->unit_count; i++) {
        const struct paired_unit *unit = &comparison->units[i];
        json_set(units, unit->unit,
                 json_pack("{so so so so so so sb so*}", "old", json_figure(unit->values[OLD]),
                           "new", json_figure(unit->values[NEW]), "change",
                           json_figure(unit->change), "low", json_figure(unit->low), "high",
                           json_figure(unit->high), "p", json_figure(unit->p), "significant",
                           unit->significant, "moved", unit->moved ? json_true() : NULL));
    }
    json_t *object =
        json_pack("{so si so so ss ss* so* sI so}", "name", json_text(comparison->name), "cpu",
                  (int)comparison->threads, "old", json_text(comparison->labels[OLD]), "new",
                  json_text(comparison->labels[NEW]), "status", statuses[comparison->status],
                  "side", comparison->status == COMPARED ? NULL : side_name(comparison->side),
                  "error", comparison->message ? json_text(comparison->message) : NULL, "pairs",
                  (json_int_t)comparison->pair_count, "units", units);
    if (comparison->span)
        json_object_update_new(
            object,
            json_pack("{sI sb sb so}", "consecutive_ops", (json_int_t)comparison->span, "same_code",
                      comparison->same_code, "moved", comparison->moved, "offsets",
                      comparison->offsets ? json_integer(comparison->offsets) : json_null()));
    return json_with_notes(object, &comparison->notes);
}

static json_t *loaded_json(const struct loaded *loaded)
{
    json_t *list = json_array();
    for (size_t i = 0; i < loaded->paths.count; i++)
        json_array_append_new(list, json_pack("{so ss}", "path", json_text(loaded->paths.items[i]),
                                              "build_id", loaded->ids.items[i]));
    return list;
}

json_t *paired_json(const struct paired_run *run, json_t *benchmarks)
{
    json_t *object = json_pack("{so sf s{so so so} so* sb}", "benchmarks", benchmarks, "alpha",
                               run->alpha, "objects", "old", loaded_json(&run->loaded[OLD]), "new",
                               loaded_json(&run->loaded[NEW]), "both", loaded_json(&run->shared),
                               "gate", gate_json(run->gate), "interrupted", run->interrupted);
    return json_with_notes(object, &run->notes);
}

void paired_report_latest(const struct paired_run *run, const struct report_format *format,
                          struct buffer *out)
{
    if (format != &format_text)
        return;
    const struct comparison *latest = &run->comparisons[run->count - 1];
    char *name = comparison_name(latest, run->with_cpu);
    buffer_printf(out, "%s%s   %s -> %s\n", run->count > 1 ? "\n" : "", name, latest->labels[OLD],
                  latest->labels[NEW]);
    free(name);
    comparison_text(latest, run->alpha, out);
}

void paired_report(const struct paired_run *run, const struct report_format *format,
                   struct buffer *out)
{
    if (format == &format_json) {
        json_t *benchmarks = json_array();
        for (size_t i = 0; i < run->count; i++)
            json_array_append_new(benchmarks, comparison_json(&run->comparisons[i]));
        json_put_document(out, paired_json(run, benchmarks));
    } else if (format == &format_text) {
        paired_describe_objects(run, &(struct document){format, .out = out, .begun = true});
    } else {
        paired_describe(run, &(struct document){format, .out = out});
    }
}
