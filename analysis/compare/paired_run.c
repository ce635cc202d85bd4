/* Concludes a paired run: the gate's verdict, and the code in which the sides differ. */
#include "analysis/compare/paired_run.h"

#include "base/memory.h"

#include <math.h>

void loaded_free(struct loaded *loaded)
{
    strings_free(&loaded->paths);
    strings_free(&loaded->ids);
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

/* A short look at the same code leaves a wide interval, and that is no reason for doubt. */
static struct gate_change change_of(const struct comparison *comparison, const char *name,
                                    const struct paired_unit *unit)
{
    bool settled =
        unit->moved || (comparison->same_code && comparison->sequential && !unit->significant);
    return (struct gate_change){name,
                                unit->unit,
                                unit->values[OLD],
                                unit->values[NEW],
                                unit->significant && !unit->moved && !unit->unconfirmed,
                                unit_better(NULL, unit->unit),
                                settled ? 0 : unit->low,
                                settled ? 0 : unit->high};
}

void comparison_judge(const struct comparison *comparison, bool with_cpu, struct gate *gate)
{
    char *name = comparison_name(comparison, with_cpu);
    char *why = comparison->status == COMPARED ? NULL : comparison_excuse(comparison);
    for (struct gate_limit *limit = gate->limits; limit < gate->limits + gate->count; limit++) {
        if (!gate_applies(gate, limit, name) ||
            (comparison->status == ONE_SIDED && comparison->side == NEW))
            continue;
        const struct paired_unit *unit = unit_limited_by(comparison, limit);
        const char *stand_in = stand_in_for(comparison, limit);
        if (why) {
            gate_lacks(gate, limit, name, "%.*s", (int)strcspn(why, "\n"), why);
        } else if (!unit && stand_in) {
            gate_lacks(gate, limit, name, "it has %s instead; limit that", stand_in);
        } else if (!unit) {
            gate_lacks(gate, limit, name, "neither side reports it");
        } else if (isnan(unit->p)) {
            gate_lacks(gate, limit, name, "%s%s", paired_unit_excuse(unit),
                       unit->pairs ? "; it needs -count 2 or more" : "");
        } else {
            struct gate_change change = change_of(comparison, name, unit);
            gate_judge(gate, limit, &change);
        }
    }
    free(why);
    free(name);
}

static void judge_failures(const struct paired_run *run, const struct comparison *comparison)
{
    struct failure_rates rates[SIDES] = {0};
    double rate;
    for (int side = OLD; side < SIDES && comparison->status == COMPARED; side++)
        for (size_t i = 0; i < comparison->pair_count; i++)
            if (result_get(&comparison->pairs[i].sides[side], FAILURES_UNIT, &rate))
                *ARRAY_PUSH(rates[side].values, rates[side].count) = rate;
    char *name = comparison_name(comparison, run->with_cpu);
    gate_judge_failures(run->gate, name, rates[OLD], rates[NEW], run->alpha);
    free(name);
    free(rates[OLD].values);
    free(rates[NEW].values);
}

static void find_shared(struct paired_run *run)
{
    struct loaded alone[SIDES] = {0};
    for (int side = OLD; side < SIDES; side++) {
        const struct loaded *own = &run->loaded[side];
        for (size_t i = 0; i < own->paths.count; i++) {
            bool shared = strings_has(&run->loaded[!side].ids, own->ids.items[i]);
            struct loaded *group = shared ? &run->shared : &alone[side];
            if (!strings_has(&group->paths, own->paths.items[i])) {
                strings_add(&group->paths, own->paths.items[i]);
                strings_add(&group->ids, own->ids.items[i]);
            }
        }
    }
    for (int side = OLD; side < SIDES; side++) {
        loaded_free(&run->loaded[side]);
        run->loaded[side] = alone[side];
    }
}

static void note_same_code(struct paired_run *run)
{
    struct buffer list = {0};
    for (size_t i = 0; i < run->shared.paths.count; i++)
        buffer_printf(&list, "\n  %s (%s)", run->shared.paths.items[i], run->shared.ids.items[i]);
    if (list.size)
        notes_add(&run->notes, "both sides load the same code:%s", list.data);
    buffer_free(&list);
}

bool paired_run_conclude(struct paired_run *run)
{
    find_shared(run);
    if (!run->one_program && !run->loaded[OLD].paths.count && !run->loaded[NEW].paths.count)
        note_same_code(run);
    for (size_t i = 0; i < run->count; i++) {
        comparison_judge(&run->comparisons[i], run->with_cpu, run->gate);
        judge_failures(run, &run->comparisons[i]);
    }
    if (!run->interrupted)
        return !run->count || gate_finish(run->gate);
    notes_warn(&run->notes, "the run was interrupted; only the benchmarks that finished are shown");
    if (run->gate->count)
        strings_add(&run->gate->failures, "the run was interrupted");
    return !run->gate->count;
}

bool paired_run_check(const struct paired_run *run, struct error *err)
{
    size_t failed = 0, one_sided = 0;
    for (size_t i = 0; i < run->count; i++) {
        failed += run->comparisons[i].status == SIDE_FAILED;
        one_sided += run->comparisons[i].status == ONE_SIDED;
    }
    if (failed)
        return error_set(err, "%zu benchmark%s failed", failed, failed == 1 ? "" : "s");
    return !one_sided || one_sided < run->count || run->gate->count || run->interrupted ||
           error_set(err, "the sides have no benchmark in common");
}

void paired_run_free(struct paired_run *run)
{
    for (size_t i = 0; i < run->count; i++)
        comparison_free(&run->comparisons[i]);
    free(run->comparisons);
    for (int side = OLD; side < SIDES; side++) {
        header_free(&run->headers[side]);
        loaded_free(&run->loaded[side]);
    }
    strings_free(&run->names);
    loaded_free(&run->shared);
    notes_free(&run->notes);
    *run = (struct paired_run){0};
}
