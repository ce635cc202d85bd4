/* Chooses the change to follow, and the half to follow it into. */
#include "analysis/bisect/bisection.h"

#include "base/memory.h"
#include "benchfmt/units.h"

#include <math.h>

/* What is left of the whole beside the commit that was found must be this much to be told of. */
#define LEAST_OTHER_STEP 0.1
/* Two builds of one source can differ by about this much, so a smaller change is not followed. */
#define LEAST_CHANGE 0.01
/* A change of time this large gets another look even if noise hid it in the first. */
#define LEAST_UNSURE_CHANGE 0.05

void bisection_free(struct bisection *bisection)
{
    for (size_t i = 0; i < bisection->step_count; i++) {
        free(bisection->steps[i].commit);
        free(bisection->steps[i].title);
        free(bisection->steps[i].reason);
    }
    free(bisection->steps);
    free(bisection->ends[OLD]);
    free(bisection->ends[NEW]);
    free(bisection->benchmark);
    free(bisection->unit);
    free(bisection->other_ranges[OLD]);
    free(bisection->other_ranges[NEW]);
    strings_free(&bisection->suspects);
    strings_free(&bisection->titles);
    notes_free(&bisection->notes);
    *bisection = (struct bisection){0};
}

/* An interval of plain differences may reach below -100%. */
static double log_of_change(double change)
{
    return log(fmax(1 + change, 1e-9));
}

struct level level_of(const struct paired_unit *unit, bool from_zero)
{
    if (from_zero)
        return (struct level){unit->values[NEW] - unit->values[OLD], unit->least_rise,
                              unit->most_rise};
    return (struct level){log_of_change(unit->change), log_of_change(unit->low),
                          log_of_change(unit->high)};
}

static double size_of(const struct paired_unit *unit)
{
    return isnan(unit->change) ? INFINITY : fabs(log_of_change(unit->change));
}

/* 0 for a change not to follow. Other units follow from the time, or move with the machine's load.
 */
static int rank_of(const struct paired_unit *unit)
{
    static const char *const followed[] = {"peak-RSS-bytes",  "B/op",        "allocs/op",
                                           "instructions/op", FAILURES_UNIT, "ns/op"};
    if (!unit->significant)
        return strcmp(unit->unit, "ns/op") == 0 && size_of(unit) >= LEAST_UNSURE_CHANGE;
    for (size_t i = 0; i < COUNT_OF(followed); i++)
        if (strcmp(unit->unit, followed[i]) == 0 && !unit->moved && size_of(unit) >= LEAST_CHANGE)
            return (int)i + 2;
    return 0;
}

const struct paired_unit *largest_change(const struct paired_run *run, const void *const *refused,
                                         size_t refused_count, const struct comparison **in)
{
    const struct paired_unit *best = NULL;
    for (const struct comparison *one = run->comparisons; one < run->comparisons + run->count;
         one++) {
        for (const struct paired_unit *unit = one->units; unit < one->units + one->unit_count;
             unit++) {
            bool wanted = rank_of(unit) > 0;
            for (size_t i = 0; i < refused_count; i++)
                wanted &= refused[i] != unit;
            int order = best ? ORDER(rank_of(unit), rank_of(best)) : 1;
            if (wanted && (order > 0 || (order == 0 && size_of(unit) > size_of(best)))) {
                best = unit;
                *in = one;
            }
        }
    }
    return best;
}

enum step_kind level_place(struct level level, double before, double after, bool must_decide)
{
    double middle = (before + after) / 2;
    if (!must_decide && !(level.low > middle || level.high < middle))
        return STEP_UNCLEAR;
    return (level.value > middle) == (after > before) ? STEP_AFTER : STEP_BEFORE;
}

const struct comparison *bisection_followed(const struct bisection *bisection,
                                            const struct paired_run *run)
{
    for (size_t i = 0; i < run->count; i++)
        if (strcmp(run->comparisons[i].name, bisection->benchmark) == 0)
            return &run->comparisons[i];
    return NULL;
}

void bisection_conclude(struct bisection *bisection, const struct paired_run *run)
{
    const struct comparison *across = bisection_followed(bisection, run);
    const struct paired_unit *unit = across ? comparison_unit(across, bisection->unit) : NULL;
    if (!unit || !unit->pairs)
        return;
    struct level jump = bisection->jump = level_of(unit, bisection->from_zero),
                 whole = bisection->whole;
    double least = LEAST_OTHER_STEP * fabs(whole.value);
    double doubt = hypot(jump.high - jump.low, whole.high - whole.low) / 2;
    bisection->confirmed =
        unit->significant && !unit->moved && (jump.value > 0) == (whole.value > 0);
    bisection->several_steps = fabs(whole.value - jump.value) > fmax(doubt, least);
    for (const struct bisect_step *step = bisection->steps;
         step < bisection->steps + bisection->step_count; step++) {
        double rest =
            step->kind == STEP_AFTER ? whole.value - step->level.value : step->level.value;
        if (step->kind == STEP_BEFORE || step->kind == STEP_AFTER)
            bisection->others[step->kind == STEP_AFTER] = fabs(rest) > least / 2 ? rest : 0;
    }
}

const char *bisection_commit(const struct bisection *bisection)
{
    return bisection->suspects.count == 1 && bisection->confirmed ? bisection->suspects.items[0]
                                                                  : NULL;
}
