/* Student's paired test: on logarithms where all values are positive, else on differences. */
#include "analysis/compare/paired.h"

#include "base/memory.h"
#include "benchfmt/units.h"
#include "stats/student.h"

#include <math.h>
#include <string.h>

/* Relative differences below this are rounding. */
#define ROUNDING 1e-9

/* A running mean and sum of squared deviations. */
struct moments {
    double count, mean, squares;
};

struct unit_moments {
    struct moments sides[SIDES], difference;
};

static void add(struct moments *moments, double value)
{
    double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

static void add_pair(struct unit_moments *moments, double old, double new)
{
    add(&moments->sides[OLD], old);
    add(&moments->sides[NEW], new);
    add(&moments->difference, new - old);
}

/*
 * A run that stops when its interval is narrow tends to stop on a spread that is small by chance.
 * Counting half the degrees of freedom widens the interval by about as much, at any length.
 */
static void test(const struct moments *difference, double scale, double alpha, bool sequential,
                 struct paired_unit *unit)
{
    double mean = fabs(difference->mean) > ROUNDING * scale ? difference->mean : 0;
    double freedom = difference->count - 1;
    unit->change = mean;
    if (freedom < 1)
        return;
    double error = sqrt(difference->squares / freedom / difference->count);
    freedom = sequential ? ceil(freedom / 2) : freedom;
    double reach = error * student_critical(alpha, freedom);
    unit->low = mean - reach;
    unit->high = mean + reach;
    unit->p = mean == 0 ? 1 : error == 0 ? 0 : student_tails(mean / error, freedom);
    unit->significant = unit->p <= alpha;
}

/*
 * What stands in for the logarithm under a rare cost: its tangent at the side's mean, so that the
 * values come out as plain means, and those of a rate as harmonic means.
 */
struct tangent {
    double power, mean;
};

static struct tangent tangent_for(const struct result_pair *pairs, size_t count, int side,
                                  const char *name)
{
    double power = unit_better(NULL, name) == BETTER_HIGHER ? -1 : 1, value;
    struct moments powers = {0};
    for (size_t i = 0; i < count; i++)
        if (result_get(&pairs[i].sides[side], name, &value))
            add(&powers, pow(value, power));
    return (struct tangent){power, pow(powers.mean, power)};
}

static double logarithm(struct tangent tangent, double value)
{
    if (!(tangent.mean > 0))
        return log(value);
    return log(tangent.mean) + tangent.power * (pow(value / tangent.mean, tangent.power) - 1);
}

static struct paired_unit summarize(const struct comparison *comparison, size_t count,
                                    const char *name, double alpha)
{
    const struct result_pair *pairs = comparison->pairs;
    struct paired_unit unit = {name, {NAN, NAN}, NAN, NAN, NAN, NAN, false, 0};
    struct unit_moments plain = {0}, logs = {0};
    struct moments alone[SIDES] = {0};
    struct tangent tangents[SIDES] = {0};
    for (int side = OLD; side < SIDES && comparison->has_rare_cost; side++)
        tangents[side] = tangent_for(pairs, count, side, name);
    for (size_t i = 0; i < count; i++) {
        double values[SIDES] = {NAN, NAN};
        for (int side = OLD; side < SIDES; side++)
            if (result_get(&pairs[i].sides[side], name, &values[side]))
                add(&alone[side], values[side]);
        if (!isnan(values[OLD] + values[NEW]))
            add_pair(&plain, values[OLD], values[NEW]);
        if (values[OLD] > 0 && values[NEW] > 0)
            add_pair(&logs, logarithm(tangents[OLD], values[OLD]),
                     logarithm(tangents[NEW], values[NEW]));
    }
    unit.pairs = (size_t)plain.difference.count;
    bool geometric = unit.pairs && logs.difference.count == plain.difference.count;
    for (int side = OLD; side < SIDES; side++) {
        const struct moments *values = unit.pairs ? &plain.sides[side] : &alone[side];
        if (values->count > 0) /* a constant stays exact */
            unit.values[side] =
                geometric && values->squares > 0 ? exp(logs.sides[side].mean) : values->mean;
    }
    if (!unit.pairs)
        return unit;
    double base = fabs(unit.values[OLD]);
    test(geometric ? &logs.difference : &plain.difference, geometric ? 1 : base, alpha,
         comparison->precision > 0, &unit);
    double *figures[] = {&unit.change, &unit.low, &unit.high};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        double figure = *figures[i];
        *figures[i] = geometric ? expm1(figure) : base > 0 ? figure / base : figure == 0 ? 0 : NAN;
    }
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
    return isnan(unit->p) ? "need -count 2 or more" : NULL;
}
