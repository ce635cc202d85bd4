/* One table of the cells that changed, and benchstat's tables folded away under it. */
#include "report/comment/compare_comment.h"

#include "base/memory.h"
#include "benchfmt/scale.h"
#include "report/comment/verdict.h"
#include "report/compare_report.h"
#include "report/format/markdown.h"

struct ranked_cell {
    struct rank rank;
    const struct table *table;
    const struct cell *cell;
};

struct ranked_cells {
    struct ranked_cell *items; /* those that did not stay unchanged */
    size_t count;
    size_t counts[STANDS_UNCHANGED + 1];
    bool any_compared;
};

static struct rank rank_of(const struct file_comparison *comparison, const struct table *table,
                           const struct cell *cell)
{
    if (!cell->base)
        return (struct rank){.standing = STANDS_APART};
    char *name = cell_name(comparison->tables, cell);
    struct rank rank = rank_unit(
        comparison->gate,
        &(struct gate_change){name, table->unit, cell->base->summary.center, cell->summary.center,
                              cell->significant,
                              .better = unit_better(&comparison->samples->facts, table->unit)});
    free(name);
    if (cell->too_few)
        rank.standing = STANDS_UNDECIDED;
    return rank;
}

static void rank_cells(const struct file_comparison *comparison, struct ranked_cells *ranked)
{
    const struct tables *tables = comparison->tables;
    for (const struct table *table = tables->items; table < tables->items + tables->count;
         table++) {
        for (const struct table_row *row = table->rows; row < table->rows + table->row_count;
             row++) {
            for (const struct cell *cell = row->cells; cell < row->cells + row->count; cell++) {
                if (cell->column == 0 && row->count > 1)
                    continue;
                struct rank rank = rank_of(comparison, table, cell);
                rank.index = ranked->count;
                ranked->counts[rank.standing]++;
                ranked->any_compared |= cell->base != NULL;
                if (rank.standing < STANDS_APART)
                    *ARRAY_PUSH(ranked->items, ranked->count) =
                        (struct ranked_cell){rank, table, cell};
            }
        }
    }
    ARRAY_SORT(ranked->items, ranked->count, rank_order);
}

static void add_row(const struct tables *tables, const struct ranked_cell *ranked,
                    struct report_table *out)
{
    static const char *const verdicts[] = {[STANDS_WORSE] = "worse",
                                           [STANDS_CHANGED] = "changed",
                                           [STANDS_UNDECIDED] = "undecided",
                                           [STANDS_BETTER] = "better"};
    const struct cell *cell = ranked->cell;
    char *name = cell_name(tables, cell), *label = text_shorten(name, LONGEST_NAME);
    table_add_cell(out, "%s", label);
    table_add_cell(out, "%s", ranked->table->unit);
    double centers[] = {cell->base->summary.center, cell->summary.center};
    struct scale scale = scale_for(centers, SIDES, unit_is_binary(ranked->table->unit));
    compare_estimate_cell(out, cell->base, scaled(centers[OLD], scale).text);
    compare_estimate_cell(out, cell, scaled(centers[NEW], scale).text);
    compare_change_cell(out, cell);
    table_add_cell(out, "%s", verdicts[ranked->rank.standing])->detail =
        ranked->rank.fails_gate ? xstrdup(rank_remark(ranked->rank)) : NULL;
    table_end_row(out);
    free(label);
    free(name);
}

static void describe_changes(const struct tables *tables, const struct ranked_cells *ranked,
                             struct document *document)
{
    struct report_table table = {0};
    table_add_column(&table, COLUMN_TEXT, "benchmark");
    table_add_column(&table, COLUMN_TEXT, "unit");
    table_add_column(&table, COLUMN_ESTIMATE, "old");
    table_add_column(&table, COLUMN_ESTIMATE, "new");
    table_add_column(&table, COLUMN_NUMBER, "change");
    table_add_column(&table, COLUMN_TEXT, "verdict");
    for (size_t i = 0; i < ranked->count; i++)
        add_row(tables, &ranked->items[i], &table);
    if (ranked->count)
        document_table(document, &table);
    table_free(&table);
}

/* If there are two columns in all. */
static bool find_sides(const struct tables *tables, char *labels[SIDES])
{
    const struct projection *columns = &tables->samples->columns;
    for (const struct table *table = tables->items; table < tables->items + tables->count;
         table++) {
        if (columns->tuples.count == SIDES && table->column_count == SIDES) {
            for (int side = OLD; side < SIDES; side++)
                labels[side] = tuple_label(columns, table->columns[side].tuple);
            return true;
        }
    }
    return false;
}

void compare_comment(const struct file_comparison *comparison, struct buffer *out)
{
    struct comment comment = {0};
    struct ranked_cells ranked = {0};
    char *labels[SIDES] = {0};
    bool two_sides = find_sides(comparison->tables, labels);
    rank_cells(comparison, &ranked);
    comment_add_gate(&comment, comparison->gate);
    if (ranked.any_compared)
        comment_add_tally(&comment, ranked.counts, "result", two_sides ? labels : NULL);
    document_warnings(comment_add(&comment, "warnings"), &comparison->notes);
    describe_changes(comparison->tables, &ranked, comment_add(&comment, "changes"));
    comment_add_reasons(&comment, comparison->gate);
    document_list(comment_fold(&comment, "changes of time", "What the changes of time are made of"),
                  NULL, &comparison->time_splits);
    compare_describe_tables(comparison->tables, two_sides,
                            ranked.any_compared
                                ? comment_fold(&comment, "results",
                                               "All results, with the %zu unchanged",
                                               ranked.counts[STANDS_UNCHANGED])
                                : comment_add(&comment, "results"));
    comment_add_notes(&comment, &comparison->notes);
    comment_finish(&comment, out);
    free(ranked.items);
    free(labels[OLD]);
    free(labels[NEW]);
}
