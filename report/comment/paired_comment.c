/* Sorts the comparisons, and parts the rows that changed from the rest. */
#include "report/comment/paired_comment.h"

#include "base/memory.h"
#include "benchfmt/scale.h"
#include "report/comment/verdict.h"
#include "report/format/markdown.h"
#include "report/paired_report.h"

#include <math.h>

struct ranked_run {
    const struct paired_run *run;
    struct rank *ranks;  /* of the comparisons, sorted */
    char *const *labels; /* if all comparisons have the same; else NULL */
};

/* A count that repeats is taken in one pair only, and so has no test. */
static bool repeats_and_differs(const struct comparison *comparison, const struct paired_unit *unit)
{
    const double least_change = 0.01;
    return unit->pairs == 1 && comparison->pair_count > 1 && fabs(unit->change) >= least_change;
}

static struct rank rank_of_unit(const struct paired_run *run, const struct comparison *comparison,
                                const struct paired_unit *unit)
{
    char *name = comparison_name(comparison, run->with_cpu);
    struct rank rank = rank_unit(
        run->gate, &(struct gate_change){name, unit->unit, unit->values[OLD], unit->values[NEW],
                                         unit->significant || repeats_and_differs(comparison, unit),
                                         .better = unit_better(NULL, unit->unit)});
    free(name);
    if (unit->moved && !rank.fails_gate)
        rank.standing = STANDS_MOVED;
    else if (unit->by_failing &&
             (rank.standing == STANDS_BETTER || strcmp(unit->unit, FAILURES_UNIT) == 0))
        rank.standing = STANDS_WORSE;
    else if (rank.of_time && isnan(unit->p))
        rank.standing = STANDS_UNDECIDED;
    return rank;
}

/* What the gate fails speaks for a benchmark; else its time, if that changed; else its worst unit.
 */
static struct rank rank_of(const struct paired_run *run, size_t index)
{
    const struct comparison *comparison = &run->comparisons[index];
    struct rank worst = {.standing = comparison->status == COMPARED      ? STANDS_UNCHANGED
                                     : comparison->status == SIDE_FAILED ? STANDS_FAILED
                                                                         : STANDS_APART};
    int weight = 0;
    for (size_t i = 0; i < comparison->unit_count; i++) {
        struct rank rank = rank_of_unit(run, comparison, &comparison->units[i]);
        int own = rank.standing == STANDS_UNCHANGED ? 0
                  : rank.fails_gate                 ? 3
                  : rank.of_time || rank.undecided  ? 2
                                                    : 1;
        if (own > weight || (own && own == weight && rank_order(&rank, &worst) < 0)) {
            worst = rank;
            weight = own;
        }
    }
    worst.index = index;
    return worst;
}

static char *const *common_labels(const struct paired_run *run)
{
    for (size_t i = 1; i < run->count; i++)
        for (int side = OLD; side < SIDES; side++)
            if (strcmp(run->comparisons[i].labels[side], run->comparisons->labels[side]) != 0)
                return NULL;
    return run->count ? run->comparisons->labels : NULL;
}

static char *row_label(const struct ranked_run *ranked, const struct comparison *comparison)
{
    char *name = comparison_name(comparison, ranked->run->with_cpu);
    char *whole = ranked->labels ? xstrdup(name)
                                 : xprintf("%s (%s → %s)", name, comparison->labels[OLD],
                                           comparison->labels[NEW]);
    char *label = text_shorten(whole, LONGEST_NAME);
    free(whole);
    free(name);
    return label;
}

static void add_rows(const struct ranked_run *ranked, const struct comparison *comparison,
                     bool changed, struct report_table *table)
{
    size_t first_row = table->row_count;
    for (const struct paired_unit *unit = comparison->units;
         unit < comparison->units + comparison->unit_count; unit++) {
        struct rank rank = rank_of_unit(ranked->run, comparison, unit);
        if ((rank.standing != STANDS_UNCHANGED) != changed)
            continue;
        bool first = table->row_count == first_row;
        char *label = first ? row_label(ranked, comparison) : xstrdup("");
        table_add_cell(table, "%s", label);
        free(label);
        struct report_cell *verdict = paired_unit_cells(table, unit);
        verdict->strong = rank.standing <= STANDS_CHANGED;
        verdict->detail = rank_remark(rank) ? xstrdup(rank_remark(rank)) : NULL;
        if (first && comparison->span)
            table_add_cell(table, "%s", scaled_in_unit((double)comparison->span, "ops").text);
        table_end_row(table);
    }
}

static struct report_table table_of(const struct ranked_run *ranked, bool changed)
{
    const struct paired_run *run = ranked->run;
    struct report_table table = {0};
    bool has_spans = false;
    table_add_column(&table, COLUMN_TEXT, "benchmark");
    paired_unit_columns(&table, "unit", run->alpha);
    table_add_column(&table, COLUMN_TEXT, "verdict");
    for (size_t i = 0; i < run->count; i++) {
        add_rows(ranked, &run->comparisons[ranked->ranks[i].index], changed, &table);
        has_spans |= run->comparisons[i].span > 0;
    }
    if (has_spans)
        table_add_column(&table, COLUMN_NUMBER, "consecutive ops");
    return table;
}

static void put_table(struct document *document, struct report_table *table)
{
    if (table->row_count)
        document_table(document, table);
    table_free(table);
}

static void list_uncompared(const struct ranked_run *ranked, struct document *document)
{
    struct paragraph paragraph = {.strong = "Not compared"};
    for (size_t i = 0; i < ranked->run->count; i++) {
        const struct comparison *comparison = &ranked->run->comparisons[ranked->ranks[i].index];
        if (comparison->status != COMPARED) {
            strings_adopt(&paragraph.terms, row_label(ranked, comparison));
            strings_adopt(&paragraph.items, comparison_excuse(comparison));
        }
    }
    if (paragraph.items.count)
        document_paragraph(document, &paragraph);
    strings_free(&paragraph.terms);
    strings_free(&paragraph.items);
}

static void add_details(const struct ranked_run *ranked, comment_detail *detail,
                        const void *context, struct comment *comment)
{
    struct document *open = comment_add(comment, "findings");
    struct document *folded =
        comment_fold(comment, "findings", "Findings where no change was found");
    for (const struct rank *rank = ranked->ranks; rank < ranked->ranks + ranked->run->count;
         rank++) {
        const struct comparison *comparison = &ranked->run->comparisons[rank->index];
        char *heading = row_label(ranked, comparison);
        if (comparison->status == COMPARED)
            detail(context, rank->index, heading,
                   rank->standing == STANDS_UNCHANGED ? folded : open);
        free(heading);
    }
}

void paired_comment(const struct paired_run *run, comment_detail *detail, const void *context,
                    struct comment *comment)
{
    struct ranked_run ranked = {run, xcalloc(run->count + 1, sizeof(struct rank)),
                                common_labels(run)};
    size_t counts[STANDS_UNCHANGED + 1] = {0};
    struct notes notes = {0};
    for (size_t i = 0; i < run->count; i++)
        counts[(ranked.ranks[i] = rank_of(run, i)).standing]++;
    ARRAY_SORT(ranked.ranks, run->count, rank_order);
    notes_extend(&notes, &run->notes);
    for (size_t i = 0; i < run->count; i++)
        notes_extend(&notes, &run->comparisons[ranked.ranks[i].index].notes);
    struct report_table changes = table_of(&ranked, true), rest = table_of(&ranked, false);

    comment_add_gate(comment, run->gate);
    comment_add_tally(comment, counts, "benchmark", ranked.labels);
    document_warnings(comment_add(comment, "warnings"), &notes);
    put_table(comment_add(comment, "changes"), &changes);
    list_uncompared(&ranked, comment_add(comment, "benchmarks that were not compared"));
    if (detail)
        add_details(&ranked, detail, context, comment);
    comment_add_reasons(comment, run->gate);
    put_table(comment_fold(comment, "unchanged results", "%zu unchanged result%s", rest.row_count,
                           rest.row_count == 1 ? "" : "s"),
              &rest);
    paired_describe_objects(run, comment_fold(comment, "loaded code", "Loaded code"));
    comment_add_notes(comment, &notes);
    notes_free(&notes);
    free(ranked.ranks);
}
