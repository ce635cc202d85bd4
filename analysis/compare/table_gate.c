/* Finds, for each gated unit, the comparisons that should exist, and judges those that do. */
#include "analysis/compare/table_gate.h"

#include "base/memory.h"
#include "benchfmt/scale.h"
#include "stats/utest.h"

#include <string.h>

enum { ADVICE_LIMIT = 50 };

#define RECORD_AGAIN "record the base again, with this cperf and the same -counter-source"

static bool applies(const struct tables *tables, const struct table_row *row, struct gate *gate,
                    struct gate_limit *limit)
{
    char *name = tuple_label(&tables->samples->rows, row->tuple);
    bool found = gate_applies(gate, limit, name);
    free(name);
    return found;
}

/* The centre of the cell's row and column in another unit; 0 if there is none. */
static double centre_in(const struct tables *tables, const struct cell *cell, const char *unit)
{
    const struct address *at = &cell->sample->address;
    const struct cell *other =
        row_find_cell(table_find_row(tables_find(tables, at->group, unit), at->row), at->column);
    return other ? other->summary.center : 0;
}

static struct heap_use heap_use_of(const struct tables *tables, const struct cell *cell)
{
    return (struct heap_use){centre_in(tables, cell, "allocs/op"), centre_in(tables, cell, "B/op"),
                             cell->sample->iterations / (double)cell->sample->count};
}

static bool is_amortized(const struct tables *tables, const struct table *table,
                         const struct cell *cell)
{
    bool bytes = strcmp(table->unit, "B/op") == 0;
    if (!bytes && strcmp(table->unit, "allocs/op") != 0)
        return false;
    struct heap_use allowed =
        amortized_allowance(heap_use_of(tables, cell->base), heap_use_of(tables, cell));
    double rise = cell->summary.center - cell->base->summary.center;
    return rise > 0 && rise <= (bytes ? allowed.bytes : allowed.allocations);
}

static void lacks_samples(const struct tables *tables, const struct cell *cell, const char *name,
                          struct gate *gate, struct gate_limit *limit)
{
    size_t needed = utest_samples_needed(tables->alpha, ADVICE_LIMIT);
    gate_lacks(gate, limit, name,
               "need %s %zu samples a side to detect a difference at alpha level %s, and have "
               "%zu and %zu; raise -count",
               needed ? ">=" : ">", needed ? needed : ADVICE_LIMIT, shortest(tables->alpha).text,
               cell->base->sample->count, cell->sample->count);
}

static void judge_cell(const struct tables *tables, const struct table *table,
                       const struct cell *cell, struct gate *gate, struct gate_limit *limit)
{
    char *name = cell_name(tables, cell);
    const char *sources[2];
    if (cell_mixes_sources(cell, sources))
        gate_lacks(gate, limit, name, "some counts are from %s and some from %s; " RECORD_AGAIN,
                   sources[0], sources[1]);
    else if (!cell->significant &&
             utest_least_p(cell->base->sample->count, cell->sample->count) > tables->alpha)
        lacks_samples(tables, cell, name, gate, limit);
    else
        gate_judge(gate, limit,
                   &(struct gate_change){
                       .benchmark = name,
                       .unit = table->unit,
                       .old = cell->base->summary.center,
                       .new = cell->summary.center,
                       .significant = cell->significant && !is_amortized(tables, table, cell),
                       .better = unit_better(&tables->samples->facts, table->unit),
                   });
    free(name);
}

static const struct table *find_stand_in(const struct table_group *group, const struct atom *row,
                                         const char *unit)
{
    for (const struct table *table = group->first; table < group->end; table++) {
        const char *real_unit = unit_stood_in_for(table->unit);
        if (real_unit && strcmp(real_unit, unit) == 0 && table_find_row(table, row))
            return table;
    }
    return NULL;
}

/* Whether the column has the row in the unit's stand-in, or in the unit that it stands in for. */
static bool has_other_count(const struct tables *tables, const struct table_group *group,
                            const char *unit, const struct atom *row, const struct atom *column)
{
    const char *real = unit_stood_in_for(unit);
    const struct table *other =
        real ? tables_find(tables, group->first->group, real) : find_stand_in(group, row, unit);
    return row_find_cell(table_find_row(other, row), column);
}

static void judge_row(const struct tables *tables, const struct table *table,
                      const struct table_row *row, const struct table_group *group,
                      struct gate *gate, struct gate_limit *limit)
{
    if (!applies(tables, row, gate, limit))
        return;
    char *name = row_name(tables, row);
    if (group->column_count < 2)
        gate_lacks(gate, limit, name, "its table has no second column to compare with");
    bool has_base = row_find_cell(row, group->columns[0]) != NULL;
    for (size_t i = 0; i < group->column_count; i++) {
        const struct cell *cell = row_find_cell(row, group->columns[i]);
        if (!cell) {
            char *column = tuple_label(&tables->samples->columns, group->columns[i]);
            bool other = has_other_count(tables, group, table->unit, row->tuple, group->columns[i]);
            gate_lacks(gate, limit, name, "it is missing from %s%s", *column ? column : "\"\"",
                       other ? ", which counted in another way; " RECORD_AGAIN : "");
            free(column);
        } else if (has_base && i > 0) {
            judge_cell(tables, table, cell, gate, limit);
        }
    }
    free(name);
}

/* The table of the group that has the row under a stand-in for the unit; else NULL. */
/* Fails each benchmark that has other units, but this one in no column. */
static void require_unit(const struct tables *tables, const struct table_group *group,
                         struct gate *gate, struct gate_limit *limit)
{
    const char *unit = limit->tidy;
    const struct table *gated = tables_find(tables, group->first->group, unit);
    struct atoms reported = {0};
    for (const struct table *table = group->first; table < group->end; table++) {
        for (const struct table_row *row = table->rows; row < table->rows + table->row_count;
             row++) {
            size_t count = reported.count;
            if (table_find_row(gated, row->tuple) || !applies(tables, row, gate, limit) ||
                atoms_add(&reported, &row->tuple, sizeof row->tuple)->index < count)
                continue;
            const struct table *stand_in = find_stand_in(group, row->tuple, unit);
            char *name = row_name(tables, row);
            if (stand_in)
                gate_lacks(gate, limit, name, "it has %s instead; limit that", stand_in->unit);
            else
                gate_lacks(gate, limit, name, "no side reports it; measure it, or use -filter");
            free(name);
        }
    }
    atoms_free(&reported);
}

static struct failure_rates rates_at(const struct samples *samples, struct address address,
                                     const struct atom *column)
{
    address.column = column;
    const struct failure_rates *rates =
        hash_find(&samples->failure_rates, &address, sizeof address);
    return rates ? *rates : (struct failure_rates){0};
}

/* Once for each row and column, at the first unit in which the base has the row too. */
static void judge_failures(const struct tables *tables, const struct table_group *group,
                           const struct table_row *row, struct hash *done, struct gate *gate)
{
    for (size_t i = 1; i < row->count && row_find_cell(row, group->columns[0]); i++) {
        struct address address = row->cells[i].sample->address;
        address.unit = NULL;
        struct failure_rates new = rates_at(tables->samples, address, address.column);
        if (!new.count || hash_find(done, &address, sizeof address))
            continue;
        hash_add(done, &address, sizeof address, 0);
        char *name = cell_name(tables, &row->cells[i]);
        gate_judge_failures(gate, name, rates_at(tables->samples, address, group->columns[0]), new,
                            tables->alpha);
        free(name);
    }
}

void tables_judge(const struct tables *tables, struct gate *gate)
{
    struct hash done = {0};
    for (struct table_group group = {0}; gate->count && tables_next_group(tables, &group);) {
        for (size_t i = 0; i < gate->count; i++) {
            const struct table *table =
                tables_find(tables, group.first->group, gate->limits[i].tidy);
            for (size_t row = 0; table && row < table->row_count; row++)
                judge_row(tables, table, &table->rows[row], &group, gate, &gate->limits[i]);
            require_unit(tables, &group, gate, &gate->limits[i]);
        }
        for (const struct table *table = group.first; table < group.end; table++)
            for (size_t row = 0; row < table->row_count; row++)
                judge_failures(tables, &group, &table->rows[row], &done, gate);
    }
    hash_free(&done);
}
