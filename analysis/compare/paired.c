/* Puts each unit of a comparison's pairs to the paired test. */
#include "analysis/compare/paired.h"

#include "base/memory.h"
#include "benchfmt/units.h"

#include <math.h>
#include <string.h>

struct value_pair *comparison_values(const struct comparison *comparison, const char *unit)
{
    struct value_pair *pairs = xcalloc(comparison->pair_count, sizeof *pairs);
    for (size_t i = 0; i < comparison->pair_count; i++) {
        pairs[i] = (struct value_pair){{NAN, NAN}, comparison->pairs[i].group};
        for (int side = OLD; side < SIDES; side++)
            result_get(&comparison->pairs[i].sides[side], unit, &pairs[i].sides[side]);
    }
    return pairs;
}

struct paired_method comparison_method(const struct comparison *comparison, const char *unit,
                                       double alpha)
{
    int power = unit_better(NULL, unit) == BETTER_HIGHER ? -1 : 1;
    return (struct paired_method){alpha, comparison->sequential,
                                  comparison->has_rare_cost ? power : 0,
                                  unit_is_share(unit) ? 100 : 0};
}

struct paired_unit comparison_test(const struct comparison *comparison, const char *unit,
                                   double alpha)
{
    struct value_pair *pairs = comparison_values(comparison, unit);
    struct paired_unit found =
        paired_test(pairs, comparison->pair_count, comparison_method(comparison, unit, alpha));
    found.unit = unit;
    free(pairs);
    return found;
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
                comparison_test(comparison, unit, alpha);
    }
}

/* Work that fails is often quick. */
static void weigh_failures(struct comparison *comparison)
{
    const struct paired_unit *failures = comparison_unit(comparison, FAILURES_UNIT);
    if (!failures || !failures->pairs || failures->values[OLD] == failures->values[NEW])
        return;
    notes_warn(
        &comparison->notes,
        "%s: %.3g%% of old's ops fail, and %.3g%% of new's, so the sides do not do the same work.",
        comparison->name, 100 * failures->values[OLD], 100 * failures->values[NEW]);
    for (size_t i = 0; i < comparison->unit_count; i++)
        comparison->units[i].by_failing = failures->values[NEW] > failures->values[OLD];
}

void comparison_summarize(struct comparison *comparison, double alpha)
{
    for (size_t i = 0; i < comparison->pair_count; i++)
        for (int side = OLD; side < SIDES; side++)
            summarize_new_units(comparison, &comparison->pairs[i].sides[side], alpha);
    weigh_failures(comparison);
}

bool comparison_is_precise(const struct comparison *comparison, double precision, double alpha)
{
    enum { CONFIRMATIONS = 2 };
    for (size_t back = 0; back <= CONFIRMATIONS; back++) {
        if (comparison->pair_count < back + 2)
            return false;
        struct comparison earlier = *comparison;
        earlier.pair_count -= back;
        struct paired_unit time = comparison_test(&earlier, "ns/op", alpha);
        if (!(time.high - time.change <= precision))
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
