/* Puts each unit of a comparison's pairs to the paired test. */
#include "analysis/compare/paired.h"

#include "base/memory.h"
#include "benchfmt/units.h"

#include <math.h>
#include <string.h>

static struct paired_unit summarize(const struct comparison *comparison, size_t count,
                                    const char *name, double alpha)
{
    struct paired_method method = {alpha, .sequential = comparison->precision > 0};
    if (comparison->has_rare_cost)
        method.mean_power = unit_better(NULL, name) == BETTER_HIGHER ? -1 : 1;
    struct value_pair *pairs = xcalloc(count, sizeof *pairs);
    for (size_t i = 0; i < count; i++)
        for (int side = OLD; side < SIDES; side++)
            if (!result_get(&comparison->pairs[i].sides[side], name, &pairs[i].sides[side]))
                pairs[i].sides[side] = NAN;
    struct paired_unit unit = paired_test(pairs, count, method);
    unit.unit = name;
    free(pairs);
    return unit;
}

const struct paired_unit *comparison_unit(const struct comparison *comparison, const char *unit)
{
    for (size_t i = 0; i < comparison->unit_count; i++)
        if (strcmp(comparison->units[i].unit, unit) == 0)
            return &comparison->units[i];
    return NULL;
}

static void summarize_new_units(struct comparison *comparison, const struct result *result,
                                double alpha)
{
    for (size_t i = 0; i < result->count; i++) {
        const char *unit = result->values[i].unit;
        if (!comparison_unit(comparison, unit))
            *ARRAY_PUSH(comparison->units, comparison->unit_count) =
                summarize(comparison, comparison->pair_count, unit, alpha);
    }
}

void comparison_summarize(struct comparison *comparison, double alpha)
{
    comparison->unit_count = 0;
    for (size_t i = 0; i < comparison->pair_count; i++)
        for (int side = OLD; side < SIDES; side++)
            summarize_new_units(comparison, &comparison->pairs[i].sides[side], alpha);
}

bool comparison_is_precise(const struct comparison *comparison, double alpha)
{
    enum { CONFIRMATIONS = 2 };
    for (size_t back = 0; back <= CONFIRMATIONS; back++) {
        if (comparison->pair_count < back + 2)
            return false;
        struct paired_unit time =
            summarize(comparison, comparison->pair_count - back, "ns/op", alpha);
        if (!(time.high - time.change <= comparison->precision))
            return false;
    }
    return true;
}

void comparison_free(struct comparison *comparison)
{
    for (int side = OLD; side < SIDES; side++) {
        for (size_t i = 0; i < comparison->pair_count; i++)
            result_free(&comparison->pairs[i].sides[side]);
        free(comparison->labels[side]);
    }
    notes_free(&comparison->notes);
    free(comparison->pairs);
    free(comparison->units);
    free(comparison->message);
    free(comparison->name);
    *comparison = (struct comparison){0};
}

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

const char *paired_unit_excuse(const struct paired_unit *unit)
{
    if (!unit->pairs)
        return isnan(unit->values[OLD]) ? "only in new" : "only in old";
    return isnan(unit->p) ? "measured once" : NULL;
}
