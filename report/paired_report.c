/* Renders paired comparisons. */
#include "report/paired_report.h"

#include "analysis/compare/time_split.h"
#include "base/memory.h"
#include "benchfmt/scale.h"
#include "report/escape.h"
#include "report/grid.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { UNIT, OLD_VALUE, NEW_VALUE, CHANGE, INTERVAL, VERDICT, COLUMNS };

struct row {
    struct number_text cells[COLUMNS];
};

#define SET_CELL(row, column, ...)                                                                 \
    snprintf((row)->cells[column].text, sizeof(row)->cells[column].text, __VA_ARGS__)

char *comparison_name(const struct comparison *comparison, bool with_cpu)
{
    const char *name = comparison->name + strlen("Benchmark");
    return with_cpu && comparison->threads > 1 ? xprintf("%s-%u", name, comparison->threads)
                                               : xstrdup(name);
}

char *comparison_excuse(const struct comparison *comparison)
{
    const char *side = side_name(comparison->side);
    if (comparison->status == ONE_SIDED)
        return xprintf("only in %s", side);
    return xprintf("%s in %s: %s", comparison->status == SIDE_FAILED ? "failed" : "skipped", side,
                   comparison->message);
}

const char *paired_unit_verdict(const struct paired_unit *unit)
{
    if (!unit->significant)
        return "no change found";
    bool rose = unit->values[NEW] > unit->values[OLD];
    enum better better = unit_better(NULL, unit->unit);
    if (better == BETTER_UNKNOWN)
        return rose ? "higher" : "lower";
    return rose == (better == BETTER_HIGHER) ? "better" : "worse";
}

static void set_verdict(struct row *row, const struct paired_unit *unit)
{
    if (!unit->pairs)
        SET_CELL(row, VERDICT, "only in %s", side_name(isnan(unit->values[OLD]) ? NEW : OLD));
    else if (isnan(unit->p))
        SET_CELL(row, VERDICT, "need -count 2 or more");
    else if (unit->low == 0 && unit->high == 0)
        SET_CELL(row, VERDICT, "equal");
    else
        SET_CELL(row, VERDICT, "%s (p=%.3f)", paired_unit_verdict(unit), unit->p);
}

static struct row unit_row(const struct paired_unit *unit)
{
    struct row row = {0};
    char *tidy = unit_tidy(unit->unit, NULL);
    SET_CELL(&row, UNIT, "%s", tidy);
    for (int side = OLD; side < SIDES; side++)
        if (!isnan(unit->values[side]))
            row.cells[OLD_VALUE + side] = scaled_in_unit(unit->values[side], unit->unit);
    if (!isnan(unit->change))
        SET_CELL(&row, CHANGE, "%+.2f%%", 100 * unit->change);
    if (unit->low < unit->high)
        SET_CELL(&row, INTERVAL, "[%+.2f%%, %+.2f%%]", 100 * unit->low, 100 * unit->high);
    set_verdict(&row, unit);
    free(tidy);
    return row;
}

void comparison_heading(const struct comparison *comparison, bool with_cpu, struct buffer *out)
{
    char *name = comparison_name(comparison, with_cpu);
    buffer_printf(out, "%s   %s -> %s\n", name, comparison->labels[OLD], comparison->labels[NEW]);
    free(name);
}

static void put_row(struct grid *grid, const struct row *row)
{
    for (int column = 0; column < COLUMNS; column++) {
        bool number = column >= OLD_VALUE && column <= CHANGE;
        struct place place = {.align = number ? ALIGN_RIGHT : ALIGN_LEFT, .margin = "  "};
        grid_add(grid, place, "%s", row->cells[column].text);
    }
    grid_end_row(grid);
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

void comparison_text(const struct comparison *comparison, double alpha, struct buffer *out)
{
    if (comparison->status != COMPARED) {
        char *why = comparison_excuse(comparison);
        for (char *rest = why, *line; (line = strsep(&rest, "\n"));)
            buffer_printf(out, "  %s\n", line);
        free(why);
        return;
    }
    struct grid grid = {0};
    struct row row = {{[OLD_VALUE] = {"old"}, {"new"}, {"change"}}};
    SET_CELL(&row, INTERVAL, "%g%% interval", 100 - 100 * alpha);
    SET_CELL(&row, VERDICT, "%zu pair%s", comparison->pair_count,
             comparison->pair_count == 1 ? "" : "s");
    put_row(&grid, &row);
    for (size_t i = 0; i < comparison->unit_count; i++) {
        row = unit_row(&comparison->units[i]);
        put_row(&grid, &row);
    }
    grid_flush(&grid, out);
    put_time_split(comparison, out);
}

static void put_markdown_row(const char *title, const struct row *row, const char *last,
                             struct buffer *out)
{
    buffer_puts(out, "| ");
    markdown_escape(out, title);
    for (int column = 0; column < COLUMNS; column++) {
        buffer_puts(out, " | ");
        markdown_escape(out, column == VERDICT ? last : row->cells[column].text);
    }
    buffer_puts(out, " |\n");
}

void comparisons_markdown(const struct comparison *comparisons, size_t count, double alpha,
                          bool with_cpu, struct buffer *out)
{
    buffer_printf(out,
                  "| benchmark | unit | old | new | change | %g%% interval | verdict |\n"
                  "|---|---|--:|--:|--:|---|---|\n",
                  100 - 100 * alpha);
    for (const struct comparison *one = comparisons; one < comparisons + count; one++) {
        char *name = comparison_name(one, with_cpu);
        char *title = xprintf("%s (%s → %s)", name, one->labels[OLD], one->labels[NEW]);
        if (one->status != COMPARED) {
            char *why = comparison_excuse(one);
            put_markdown_row(title, &(struct row){0}, why, out);
            free(why);
        }
        for (size_t i = 0; i < one->unit_count; i++) {
            struct row row = unit_row(&one->units[i]);
            put_markdown_row(i ? "" : title, &row, row.cells[VERDICT].text, out);
        }
        free(title);
        free(name);
    }
}

static json_t *json_figure(double value)
{
    return isfinite(value) ? json_real(value) : json_null();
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
        json_t *name = json_text(unit->unit);
        json_object_set_new(
            units, json_string_value(name),
            json_pack("{so so so so so so sb}", "old", json_figure(unit->values[OLD]), "new",
                      json_figure(unit->values[NEW]), "change", json_figure(unit->change), "low",
                      json_figure(unit->low), "high", json_figure(unit->high), "p",
                      json_figure(unit->p), "significant", unit->significant));
        json_decref(name);
    }
    return json_pack("{so si so so ss ss* so* sI so}", "name", json_text(comparison->name), "cpu",
                     (int)comparison->threads, "old", json_text(comparison->labels[OLD]), "new",
                     json_text(comparison->labels[NEW]), "status", statuses[comparison->status],
                     "side", comparison->status == COMPARED ? NULL : side_name(comparison->side),
                     "error", comparison->message ? json_text(comparison->message) : NULL, "pairs",
                     (json_int_t)comparison->pair_count, "units", units);
}

static const struct paired_unit *unit_limited_by(const struct comparison *comparison,
                                                 const struct gate_limit *limit)
{
    const struct paired_unit *found = NULL;
    for (size_t i = 0; i < comparison->unit_count && !found; i++) {
        char *tidy = unit_tidy(comparison->units[i].unit, NULL);
        found = strcmp(tidy, limit->tidy) == 0 ? &comparison->units[i] : NULL;
        free(tidy);
    }
    return found;
}

/* NULL if the comparison has no stand-in for the limit's unit. */
static const char *stand_in_for(const struct comparison *comparison, const struct gate_limit *limit)
{
    for (size_t i = 0; i < comparison->unit_count; i++) {
        const char *real_unit = unit_stood_in_for(comparison->units[i].unit);
        if (real_unit && strcmp(real_unit, limit->tidy) == 0)
            return comparison->units[i].unit;
    }
    return NULL;
}

void comparison_judge(const struct comparison *comparison, bool with_cpu, struct gate *gate)
{
    char *name = comparison_name(comparison, with_cpu);
    char *why = comparison->status == COMPARED ? NULL : comparison_excuse(comparison);
    for (size_t i = 0; i < gate->count; i++) {
        const char *limited = gate->limits[i].unit;
        const struct paired_unit *unit = unit_limited_by(comparison, &gate->limits[i]);
        const char *stand_in = stand_in_for(comparison, &gate->limits[i]);
        if (why)
            gate_lacks(gate, name, limited, "%.*s", (int)strcspn(why, "\n"), why);
        else if (!unit && stand_in)
            gate_lacks(gate, name, limited, "it has %s instead; limit that", stand_in);
        else if (!unit)
            gate_lacks(gate, name, limited, "neither side reports it");
        else if (isnan(unit->p))
            gate_lacks(gate, name, limited, "%s", unit_row(unit).cells[VERDICT].text);
        else
            gate_judge(gate,
                       &(struct gate_change){name, unit->unit, unit->values[OLD], unit->values[NEW],
                                             unit->significant, unit_better(NULL, unit->unit),
                                             unit->low, unit->high});
    }
    free(why);
    free(name);
}
