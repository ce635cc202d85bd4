/* The ledger as tables: by function, and by the line that calls a library. */
#include "analysis/explain/detect/words.h"
#include "base/memory.h"
#include "report/explain_report.h"

#include <math.h>

enum { PLACES_SHOWN = 8, CALLS_SHOWN = 4, NAME_BYTES = 60 };

/* Rows below this share of the time and of the instructions are summed up. */
#define LEAST_SHOWN 0.005

static double sum_of(const struct place_table *table, int side)
{
    double sum = 0;
    for (size_t i = 0; i < table->count; i++)
        sum += table->rows[i].sides[side].instructions;
    return sum;
}

static void add_figure(struct report_table *table, double value)
{
    table_add_cell(table, "%s", isnan(value) ? "" : grouped(value).text);
}

static void add_time(struct report_table *table, const struct place_figures *figures)
{
    if (isnan(figures->ns)) {
        if (isnan(figures->time_share))
            add_figure(table, NAN);
        else
            table_add_cell(table, "%.1f%%", 100 * figures->time_share);
        return;
    }
    if (figures->ns == 0 && figures->instructions > 0 && figures->ns_high > 0) {
        table_add_cell(table, "<%s", grouped(figures->ns_high).text);
        return;
    }
    struct report_cell *cell = table_add_cell(table, "%s", grouped(figures->ns).text);
    if (figures->ns > 0 && figures->ns_high > 0)
        cell->detail =
            xprintf("%.0f%%", 100 * (figures->ns_high - figures->ns_low) / 2 / figures->ns);
}

/* Which figures there are. */
struct place_columns {
    int first_side;
    bool sampled, timed, counted;
};

static void add_columns(struct report_table *table, struct place_columns columns, const char *title)
{
    table_add_column(table, COLUMN_TEXT, "%s", title);
    const struct {
        bool shown;
        const char *name;
    } figures[] = {{columns.sampled, columns.timed ? "ns/op" : "time"},
                   {columns.counted, "instr/op"},
                   {columns.counted, "calls/op"}};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        for (int side = columns.first_side; figures[i].shown && side < SIDES; side++)
            table_add_column(table, i ? COLUMN_NUMBER : COLUMN_ESTIMATE, "%s%s%s",
                             columns.first_side == OLD ? side_name(side) : "",
                             columns.first_side == OLD ? " " : "", figures[i].name);
}

static void add_row(struct report_table *table, struct place_columns columns,
                    const struct place_row *row)
{
    struct buffer name = {0};
    put_short_name(*row->callee ? row->callee : row->function, &name);
    if (*row->callee && row->line) {
        buffer_printf(&name, " at %s:%d", basename(row->file), row->line);
    } else if (*row->callee) {
        buffer_puts(&name, " in ");
        put_short_name(row->function, &name);
    }
    table_add_cell(table, "%.*s%s", NAME_BYTES, buffer_text(&name),
                   name.size > NAME_BYTES ? "..." : "");
    buffer_free(&name);
    for (int side = columns.first_side; columns.sampled && side < SIDES; side++)
        add_time(table, &row->sides[side]);
    for (int side = columns.first_side; columns.counted && side < SIDES; side++)
        add_figure(table, row->sides[side].instructions);
    for (int side = columns.first_side; columns.counted && side < SIDES; side++)
        add_figure(table, row->sides[side].calls);
    table_end_row(table);
}

static bool is_worth_a_row(const struct place_row *row, const double totals[SIDES])
{
    for (int side = OLD; side < SIDES; side++)
        if (row->sides[side].time_share >= LEAST_SHOWN ||
            row->sides[side].instructions > LEAST_SHOWN * totals[side])
            return true;
    return false;
}

static void describe_table(const struct explanation *explanation, const struct place_table *places,
                           struct place_columns columns, struct document *document)
{
    bool of_calls = places == &explanation->library_calls;
    const double totals[SIDES] = {sum_of(&explanation->places, OLD),
                                  sum_of(&explanation->places, NEW)};
    struct report_table table = {0};
    struct place_row rest = {.callee = ""};
    add_columns(&table, columns, of_calls ? "library call" : "function");
    for (const struct place_row *row = places->rows; row < places->rows + places->count; row++) {
        if (table.row_count < (of_calls ? CALLS_SHOWN : PLACES_SHOWN) &&
            is_worth_a_row(row, totals)) {
            add_row(&table, columns, row);
            continue;
        }
        for (int side = OLD; side < SIDES; side++) {
            rest.sides[side].instructions += row->sides[side].instructions;
            rest.sides[side].calls += row->sides[side].calls;
            rest.sides[side].time_share += row->sides[side].time_share;
            rest.sides[side].ns += row->sides[side].ns;
        }
    }
    size_t others = places->count - table.row_count;
    if (table.row_count == 0 && of_calls) {
        table_free(&table);
        return;
    }
    struct number_text name = counted((double)others, "other");
    rest.function = name.text;
    if (others && is_worth_a_row(&rest, totals))
        add_row(&table, columns, &rest);
    document_table(document, &table);
}

void places_describe(const struct explanation *explanation, struct document *document)
{
    if (!explanation->places.count)
        return;
    const struct place_figures *sides = explanation->places.rows->sides;
    struct place_columns columns = {.first_side = explanation->alone ? NEW : OLD};
    for (int side = columns.first_side; side < SIDES; side++) {
        columns.sampled |= !isnan(sides[side].time_share);
        columns.timed |= !isnan(sides[side].ns);
        columns.counted |= !isnan(sides[side].instructions);
    }
    describe_table(explanation, &explanation->places, columns, document);
    describe_table(explanation, &explanation->library_calls, columns, document);
}
