/* Describes benchstat's tables, and what cperf says beside them. */
#include "report/compare_report.h"

#include "base/memory.h"
#include "base/side.h"
#include "benchfmt/scale.h"
#include "report/compare_json.h"
#include "report/format/json.h"
#include "report/gate_report.h"

#include <math.h>
#include <stdio.h>

static struct number_text cell_range(const struct cell *cell)
{
    double center = cell->summary.center, low = cell->summary.low, high = cell->summary.high;
    if (isinf(low) || isinf(high))
        return (struct number_text){"∞"};
    if (ORDER(low, 0) != ORDER(center, 0) || ORDER(high, 0) != ORDER(center, 0))
        return (struct number_text){"?"};
    struct number_text range;
    snprintf(range.text, sizeof range.text, "%.0f%%",
             center == 0 ? 0 : 100 * fmax(high / center - 1, 1 - low / center));
    return range;
}

static struct number_text change_by(double ratio)
{
    struct number_text change = {"?"};
    if (!isnan(ratio))
        snprintf(change.text, sizeof change.text, "%+.2f%%", (ratio - 1) * 100);
    return change;
}

static struct number_text cell_change(const struct cell *cell)
{
    double old = cell->base->summary.center, new = cell->summary.center;
    if (!cell->significant)
        return (struct number_text){"~"};
    if (old == new)
        return (struct number_text){"0.00%"};
    return change_by(old == 0 ? NAN : new / old);
}

static char *cell_test(const struct cell *cell)
{
    size_t old = cell->base->sample->count, new = cell->sample->count;
    char p[16] = "";
    if (cell->p != 0)
        snprintf(p, sizeof p, "p=%.3f ", cell->p);
    return old == new ? xprintf("%sn=%zu", p, old) : xprintf("%sn=%zu+%zu", p, old, new);
}

/* The keys in which a table differs from the one before. */
static void add_caption(struct report_table *out, const struct tables *tables,
                        const struct table *table)
{
    const struct projection *groups = &tables->samples->groups;
    for (size_t i = 0; i < groups->count; i++) {
        const struct field *field = &groups->fields[i];
        const char *value = tuple_value(table->group, field);
        if (table == tables->items || strcmp(value, tuple_value(table[-1].group, field)) != 0)
            strings_adopt(&out->caption, xprintf("%s: %s", field->key, value));
    }
}

static void add_columns(struct report_table *out, const struct projection *keys,
                        const struct table *table, bool as_sides)
{
    out->levels = as_sides ? 1 : keys->count;
    table_add_column(out, COLUMN_TEXT, "%s", "");
    for (size_t i = 0; i < table->column_count; i++) {
        struct report_column *column = table_add_column(out, COLUMN_ESTIMATE, "%s", table->unit);
        column->detail_title = "CI";
        column->starts_group = true;
        for (size_t level = 0; level < out->levels; level++)
            strings_add(&column->group,
                        as_sides ? side_name((int)table->columns[i].tuple->index)
                                 : tuple_value(table->columns[i].tuple, &keys->fields[level]));
        if (i > 0)
            table_add_column(out, COLUMN_NUMBER, "vs base")->detail_title = "P";
    }
}

void compare_estimate_cell(struct report_table *out, const struct cell *cell, const char *center)
{
    struct report_cell *shown = table_add_cell(out, "%s", center);
    shown->detail = xstrdup(cell_range(cell).text);
    shown->notes = &cell->notes;
}

void compare_change_cell(struct report_table *out, const struct cell *cell)
{
    struct report_cell *shown = table_add_cell(out, "%s", cell_change(cell).text);
    shown->detail = cell_test(cell);
    shown->notes = &cell->change_notes;
    shown->strong = cell->significant && cell->summary.center != cell->base->summary.center;
}

static void add_row(struct report_table *out, const struct projection *keys,
                    const struct table *table, const struct table_row *row, bool is_data)
{
    char *label = tuple_label(keys, row->tuple);
    table_add_cell(out, "%s", label);
    free(label);
    double centers[COLUMNS_LIMIT];
    for (size_t i = 0; i < row->count; i++)
        centers[i] = row->cells[i].summary.center;
    struct scale scale = scale_for(centers, row->count, unit_is_binary(table->unit));
    for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
        double center = cell->summary.center;
        out->next_column = cell->column ? 2 * cell->column : 1;
        compare_estimate_cell(out, cell, (is_data ? shortest(center) : scaled(center, scale)).text);
        if (cell->base)
            compare_change_cell(out, cell);
    }
    table_end_row(out);
}

static void add_geomeans(struct report_table *out, const struct table *table, bool is_data)
{
    table_add_cell(out, "geomean");
    for (size_t i = 0; i < table->column_count; i++) {
        const struct table_column *column = &table->columns[i];
        struct number_text mean = {""};
        if (!isnan(column->geomean))
            mean =
                is_data ? shortest(column->geomean) : scaled_in_unit(column->geomean, table->unit);
        size_t first = out->cell_count;
        table_add_cell(out, "%s", mean.text);
        if (i > 0)
            table_add_cell(out, "%s", change_by(column->ratio).text)->left = isnan(column->ratio);
        out->cells[is_data ? first : out->cell_count - 1].notes = &column->notes;
    }
    table_end_row(out);
}

static void describe_table(const struct tables *tables, const struct table *table, bool as_sides,
                           struct document *document)
{
    struct report_table out = {0};
    bool is_data = document->format->is_data;
    add_caption(&out, tables, table);
    add_columns(&out, &tables->samples->columns, table, as_sides);
    for (size_t row = 0; row < table->row_count; row++)
        add_row(&out, &tables->samples->rows, table, &table->rows[row], is_data);
    if (table->row_count > 1 || is_data)
        add_geomeans(&out, table, is_data);
    document_table(document, &out);
}

void compare_describe_tables(const struct tables *tables, bool as_sides, struct document *document)
{
    for (size_t i = 0; i < tables->count; i++)
        describe_table(tables, &tables->items[i], as_sides, document);
}

void compare_report(const struct file_comparison *comparison, const struct report_format *format,
                    struct buffer *out, struct buffer *aside)
{
    if (format == &format_json) {
        json_put_document(out, compare_json(comparison));
        return;
    }
    struct document document = {format, .out = out, .aside = aside};
    if (format->stands_alone)
        gate_describe(comparison->gate, &document);
    document_warnings(&document, &comparison->notes);
    compare_describe_tables(comparison->tables, false, &document);
    document_list(&document, "Changes of time", &comparison->time_splits);
    document_notes(&document, &comparison->notes);
}
