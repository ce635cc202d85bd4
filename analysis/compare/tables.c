/* Sorts samples into tables, and summarizes and compares them. */
#include "analysis/compare/tables.h"

#include "base/memory.h"
#include "benchfmt/scale.h"
#include "stats/utest.h"

#include <math.h>
#include <string.h>

/* How far benchstat looks for a sample size to advise. */
enum { INTERVAL_ADVICE_LIMIT = 50, TEST_ADVICE_LIMIT = 9 };

/* What is the same for many cells, and too slow to work out for each. */
struct builder {
    struct tables *tables;
    char *interval_advice, *test_advice;
    size_t test_needs;
    size_t ranked_count;
    struct ranks ranks;
};

static int compare_cells(const void *a, const void *b)
{
    const struct address *x = &((const struct cell *)a)->sample->address;
    const struct address *y = &((const struct cell *)b)->sample->address;
    if (x->group != y->group)
        return ORDER(x->group->index, y->group->index);
    if (x->unit != y->unit)
        return ORDER(x->unit->index, y->unit->index);
    if (x->row != y->row)
        return ORDER(x->row->index, y->row->index);
    return ORDER(x->column->index, y->column->index);
}

static void note_varying(const struct projection *residue, struct cell *cell)
{
    struct buffer keys = {0};
    for (size_t i = 0; i < residue->count && cell->sample->varying.count; i++)
        if (strings_has(&cell->sample->varying, residue->fields[i].key))
            buffer_printf(&keys, "%s%s", keys.size ? ", " : "benchmarks vary in ",
                          residue->fields[i].key);
    if (keys.size)
        strings_adopt(&cell->notes, buffer_take(&keys));
}

static void summarize_cell(struct builder *builder, const struct table *table, struct cell *cell)
{
    const struct sample *sample = cell->sample;
    note_varying(&builder->tables->samples->residue, cell);
    if (table->exact) {
        cell->summary = summarize_by_mode(sample->values, sample->count);
        if (cell->summary.low != cell->summary.high)
            strings_adopt(&cell->notes,
                          xprintf("exact distribution expected, but values range from %s to %s",
                                  shortest(cell->summary.low).text,
                                  shortest(cell->summary.high).text));
        return;
    }
    if (builder->ranked_count != sample->count)
        builder->ranks = median_ranks(sample->count, builder->tables->confidence);
    builder->ranked_count = sample->count;
    cell->summary = summarize_by_median(sample->values, sample->count, builder->ranks);
    if (isinf(cell->summary.low) || isinf(cell->summary.high))
        strings_add(&cell->notes, builder->interval_advice);
}

static void compare_cell(const struct builder *builder, const struct table *table,
                         struct cell *cell)
{
    const struct sample *a = cell->base->sample, *b = cell->sample;
    cell->p = table->exact ? 0 : utest_p(a->values, a->count, b->values, b->count);
    cell->significant = cell->p <= builder->tables->alpha;
    if (table->exact)
        return;
    bool equal = a->values[0] == b->values[b->count - 1] && b->values[0] == a->values[a->count - 1];
    cell->too_few = !equal && !cell->significant && a->count < builder->test_needs &&
                    b->count < builder->test_needs;
    if (equal || cell->too_few)
        strings_add(&cell->change_notes, equal ? "all samples are equal" : builder->test_advice);
}

/* A running mean of logarithms. A value that is not positive spoils it for good. */
struct geomean {
    double mean;
    size_t count;
};

static void geomean_add(struct geomean *geomean, double value)
{
    geomean->count++;
    geomean->mean += ((value > 0 ? log(value) : NAN) - geomean->mean) / (double)geomean->count;
}

static double geomean_value(struct geomean geomean)
{
    return geomean.count ? exp(geomean.mean) : NAN;
}

struct column_totals {
    struct geomean centers, ratios;
    bool divided_by_zero;
};

static void total_cell(struct column_totals *totals, const struct cell *cell)
{
    double center = cell->summary.center;
    geomean_add(&totals->centers, center);
    if (!cell->base)
        return;
    double base = cell->base->summary.center;
    totals->divided_by_zero |= base == 0 && center != 0;
    geomean_add(&totals->ratios, center == base ? 1 : base == 0 ? 0 : center / base);
}

static void summarize_columns(struct table *table, const struct column_totals *totals)
{
    for (size_t i = 0; i < table->column_count; i++) {
        struct table_column *column = &table->columns[i];
        column->geomean = geomean_value(totals[i].centers);
        column->ratio = geomean_value(totals[i].ratios);
        if (i > 0 && totals[i].ratios.count != totals[0].centers.count)
            strings_add(&column->notes,
                        "benchmark set differs from baseline; geomeans may not be comparable");
        if (isnan(column->geomean))
            strings_add(&column->notes, "summaries must be >0 to compute geomean");
        if (i > 0 && isnan(column->ratio) && !totals[i].divided_by_zero)
            strings_add(&column->notes, "ratios must be >0 to compute geomean");
    }
}

static void summarize_table(struct builder *builder, struct table *table)
{
    struct column_totals *totals = xcalloc(table->column_count, sizeof *totals);
    for (size_t r = 0; r < table->row_count; r++) {
        struct cell *cells = table->rows[r].cells;
        for (size_t i = 0; i < table->rows[r].count; i++) {
            summarize_cell(builder, table, &cells[i]);
            if (i > 0 && cells[0].column == 0) {
                cells[i].base = &cells[0];
                compare_cell(builder, table, &cells[i]);
            }
            total_cell(&totals[cells[i].column], &cells[i]);
        }
    }
    summarize_columns(table, totals);
    free(totals);
}

static void lay_out_columns(struct table *table, struct cell *cells, size_t count, size_t known)
{
    struct {
        const struct atom *tuple;
        size_t position;
    } *used = xcalloc(known, sizeof *used);
    for (size_t i = 0; i < count; i++)
        used[cells[i].sample->address.column->index].tuple = cells[i].sample->address.column;
    for (size_t i = 0; i < known; i++) {
        used[i].position = table->column_count;
        if (used[i].tuple)
            ARRAY_PUSH(table->columns, table->column_count)->tuple = used[i].tuple;
    }
    for (size_t i = 0; i < count; i++)
        cells[i].column = used[cells[i].sample->address.column->index].position;
    free(used);
}

/* Makes a table of the leading cells that share a group and a unit. Returns how many they are. */
static size_t add_table(struct builder *builder, struct cell *cells, size_t available)
{
    struct tables *tables = builder->tables;
    const struct address *first = &cells->sample->address;
    struct table *table = ARRAY_PUSH(tables->items, tables->count);
    table->group = first->group;
    table->unit = first->unit->bytes;
    table->exact = unit_is_exact(&tables->samples->facts, table->unit);
    size_t count = 0;
    for (struct table_row *row = NULL; count < available; count++, row->count++) {
        const struct address *address = &cells[count].sample->address;
        if (address->group != first->group || address->unit != first->unit)
            break;
        if (!row || row->tuple != address->row) {
            row = ARRAY_PUSH(table->rows, table->row_count);
            *row = (struct table_row){.tuple = address->row, .cells = &cells[count]};
        }
    }
    lay_out_columns(table, cells, count, tables->samples->columns.tuples.count);
    summarize_table(builder, table);
    return count;
}

static struct builder builder_start(struct tables *tables)
{
    size_t interval = median_samples_needed(tables->confidence, INTERVAL_ADVICE_LIMIT);
    size_t test = utest_samples_needed(tables->alpha, TEST_ADVICE_LIMIT);
    struct builder builder = {.tables = tables, .test_needs = test ? test : TEST_ADVICE_LIMIT + 1};
    builder.interval_advice =
        xprintf("need %s %zu samples for confidence interval at level %s", interval ? ">=" : ">",
                interval ? interval : INTERVAL_ADVICE_LIMIT, shortest(tables->confidence).text);
    builder.test_advice =
        xprintf("need %s %zu samples to detect a difference at alpha level %s", test ? ">=" : ">",
                builder.test_needs, shortest(tables->alpha).text);
    return builder;
}

struct tables *tables_new(struct samples *samples, double alpha, double confidence)
{
    struct tables *tables = xcalloc(1, sizeof *tables);
    *tables = (struct tables){.samples = samples, .alpha = alpha, .confidence = confidence};
    projection_sort(&samples->groups);
    projection_sort(&samples->rows);
    projection_sort(&samples->columns);
    tables->cells = xcalloc(samples->count, sizeof *tables->cells);
    for (struct sample *sample = hash_first(&samples->all); sample; sample = hash_next(sample)) {
        ARRAY_SORT(sample->values, sample->count, order_doubles);
        tables->cells[tables->cell_count++].sample = sample;
    }
    ARRAY_SORT(tables->cells, tables->cell_count, compare_cells);
    struct builder builder = builder_start(tables);
    for (size_t done = 0; done < tables->cell_count;)
        done += add_table(&builder, tables->cells + done, tables->cell_count - done);
    free(builder.interval_advice);
    free(builder.test_advice);
    return tables;
}

void tables_free(struct tables *tables)
{
    if (!tables)
        return;
    for (size_t i = 0; i < tables->cell_count; i++) {
        strings_free(&tables->cells[i].notes);
        strings_free(&tables->cells[i].change_notes);
    }
    for (size_t i = 0; i < tables->count; i++) {
        struct table *table = &tables->items[i];
        for (size_t column = 0; column < table->column_count; column++)
            strings_free(&table->columns[column].notes);
        free(table->columns);
        free(table->rows);
    }
    free(tables->items);
    free(tables->cells);
    free(tables);
}

/* A file is expected in every table; a value of any other key only where some unit has it. */
bool tables_next_group(const struct tables *tables, struct table_group *group)
{
    const struct projection *columns = &tables->samples->columns;
    const struct table *last = tables->items + tables->count;
    group->first = group->end = group->end ? group->end : tables->items;
    memset(group->columns, 0, columns->tuples.count * sizeof *group->columns);
    if (columns->count == 1 && strcmp(columns->fields[0].key, ".file") == 0)
        for (const struct atom *tuple = columns->tuples.first; tuple; tuple = tuple->hh.next)
            group->columns[tuple->index] = tuple;
    for (; group->end < last && group->end->group == group->first->group; group->end++)
        for (size_t i = 0; i < group->end->column_count; i++)
            group->columns[group->end->columns[i].tuple->index] = group->end->columns[i].tuple;
    group->column_count = 0;
    for (size_t i = 0; i < columns->tuples.count; i++)
        if (group->columns[i])
            group->columns[group->column_count++] = group->columns[i];
    return group->first < last;
}

static int compare_with_table(const void *key, const void *element)
{
    const struct address *address = key;
    const struct table *table = element;
    const struct atom *unit = table->rows->cells->sample->address.unit;
    return address->group != table->group ? ORDER(address->group->index, table->group->index)
                                          : ORDER(address->unit->index, unit->index);
}

const struct table *tables_find(const struct tables *tables, const struct atom *group,
                                const char *unit)
{
    struct address address = {.group = group, .unit = atoms_find(&tables->samples->units, unit)};
    if (!address.unit)
        return NULL;
    return bsearch(&address, tables->items, tables->count, sizeof *tables->items,
                   compare_with_table);
}

static int compare_with_row(const void *tuple, const void *row)
{
    return ORDER(((const struct atom *)tuple)->index,
                 ((const struct table_row *)row)->tuple->index);
}

const struct table_row *table_find_row(const struct table *table, const struct atom *tuple)
{
    if (!table)
        return NULL;
    return bsearch(tuple, table->rows, table->row_count, sizeof *table->rows, compare_with_row);
}

static int compare_with_cell(const void *tuple, const void *cell)
{
    return ORDER(((const struct atom *)tuple)->index,
                 ((const struct cell *)cell)->sample->address.column->index);
}

const struct cell *row_find_cell(const struct table_row *row, const struct atom *column)
{
    if (!row)
        return NULL;
    return bsearch(column, row->cells, row->count, sizeof *row->cells, compare_with_cell);
}

bool cell_mixes_sources(const struct cell *cell, const char *sources[2])
{
    const struct sample *base = cell->base ? cell->base->sample : cell->sample;
    const char *all[] = {base->source, base->other_source, cell->sample->source,
                         cell->sample->other_source};
    sources[0] = sources[1] = NULL;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (all[i] && all[i] != sources[0])
            sources[sources[0] != NULL] = all[i];
    return sources[1] != NULL;
}

static void put_row_name(const struct samples *samples, const struct address *address,
                         struct buffer *out)
{
    char *label = tuple_label(&samples->rows, address->row);
    buffer_puts(out, *label ? label : "Benchmark");
    free(label);
    for (size_t i = 0; i < samples->groups.count; i++) {
        const struct field *field = &samples->groups.fields[i];
        if (field->values.count > 1)
            buffer_printf(out, " (%s: %s)", field->key, tuple_value(address->group, field));
    }
}

char *row_name(const struct tables *tables, const struct table_row *row)
{
    struct buffer name = {0};
    put_row_name(tables->samples, &row->cells->sample->address, &name);
    return buffer_take(&name);
}

char *cell_name(const struct tables *tables, const struct cell *cell)
{
    const struct projection *columns = &tables->samples->columns;
    struct buffer name = {0};
    put_row_name(tables->samples, &cell->sample->address, &name);
    if (columns->tuples.count > 2) {
        char *label = tuple_label(columns, cell->sample->address.column);
        buffer_printf(&name, " in %s", label);
        free(label);
    }
    return buffer_take(&name);
}
