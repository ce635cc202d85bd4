/* Tests pairs by their running moments. */
#include "stats/paired.h"

#include "base/memory.h"
#include "stats/student.h"

#include <math.h>

/* Relative differences below this are rounding. */
#define ROUNDING 1e-9

/* An upper end this many times both values says only that the pairs are too few to bound it. */
#define UNBOUNDED_RATIO 10

/* A running mean and sum of squared deviations. */
struct moments {
    double count, mean, squares;
};

struct grouped_moments {
    struct moments all, groups[PAIRED_GROUPS];
};

struct unit_moments {
    struct grouped_moments sides[SIDES], difference;
};

static void add(struct moments *moments, double value)
{
    double step = value - moments->mean;
    moments->mean += step / ++moments->count;
    moments->squares += step * (value - moments->mean);
}

static void add_to_group(struct grouped_moments *moments, unsigned group, double value)
{
    add(&moments->all, value);
    add(&moments->groups[group], value);
}

static void add_pair(struct unit_moments *moments, unsigned group, double old, double new)
{
    add_to_group(&moments->sides[OLD], group, old);
    add_to_group(&moments->sides[NEW], group, new);
    add_to_group(&moments->difference, group, new - old);
}

static double mean_of(const struct grouped_moments *moments)
{
    struct moments means = {0};
    for (size_t i = 0; i < PAIRED_GROUPS; i++)
        if (moments->groups[i].count > 0)
            add(&means, moments->groups[i].mean);
    return means.mean;
}

/*
 * The standard error of mean_of, from the spread within each group, with Satterthwaite's degrees of
 * freedom. Until each group has three pairs, the spread between them is counted in: that errs on
 * the wide side.
 */
static double error_of(const struct grouped_moments *moments, double *freedom)
{
    double variance = 0, squares = 0, groups = 0;
    for (const struct moments *one = moments->groups; one < moments->groups + PAIRED_GROUPS;
         one++) {
        if (one->count == 0)
            continue;
        if (one->count < 3)
            return sqrt(moments->all.squares / (moments->all.count - 1) / moments->all.count);
        double own = one->squares / (one->count - 1) / one->count;
        variance += own;
        squares += own * own / (one->count - 1);
        groups++;
    }
    if (squares > 0)
        *freedom = fmin(*freedom, round(variance * variance / squares));
    return sqrt(variance) / groups;
}

/*
 * A run that stops when its interval is narrow tends to stop on a spread that is small by chance.
 * Counting half the degrees of freedom widens the interval by about as much, at any length.
 */
static void test(const struct grouped_moments *difference, double scale,
                 struct paired_method method, struct paired_unit *unit)
{
    double mean = mean_of(difference), freedom = difference->all.count - 1;
    unit->change = mean = fabs(mean) > ROUNDING * scale ? mean : 0;
    if (freedom < 1)
        return;
    freedom = method.sequential ? ceil(freedom / 2) : freedom;
    double error = error_of(difference, &freedom);
    double reach = error * student_critical(method.alpha, freedom);
    unit->low = mean - reach;
    unit->high = mean + reach;
    unit->p = mean == 0 ? 1 : error == 0 ? 0 : student_tails(mean / error, freedom);
    unit->significant = unit->p <= method.alpha;
}

/*
 * What stands in for the logarithm under a `mean_power`: its tangent at the side's mean, so that
 * the values come out as plain means, and those of a rate as harmonic means.
 */
struct tangent {
    double power, mean;
};

static struct tangent tangent_for(const struct value_pair *pairs, size_t count, int side,
                                  double power)
{
    struct moments powers = {0};
    for (size_t i = 0; i < count; i++)
        if (!isnan(pairs[i].sides[side]))
            add(&powers, pow(pairs[i].sides[side], power));
    return (struct tangent){power, pow(powers.mean, power)};
}

static double logarithm(struct tangent tangent, double value)
{
    if (!(tangent.mean > 0))
        return log(value);
    return log(tangent.mean) + tangent.power * (pow(value / tangent.mean, tangent.power) - 1);
}

/* Student's interval knows nothing of what the values can be. */
static void bound_interval(struct paired_unit *unit, bool is_share, bool has_negatives)
{
    double far = UNBOUNDED_RATIO * (1 + fmax(has_negatives ? fabs(unit->change) : unit->change, 0));
    if (unit->low < (has_negatives ? -far : -1))
        unit->low = has_negatives ? -INFINITY : -1;
    if (unit->high > (is_share ? 1 : far - 1))
        unit->high = is_share ? 1 : INFINITY;
}

struct paired_unit paired_test(const struct value_pair *pairs, size_t count,
                               struct paired_method method)
{
    struct paired_unit unit = {
        NULL, {NAN, NAN}, NAN, NAN, NAN, NAN, .least_rise = NAN, .most_rise = NAN};
    struct unit_moments plain = {0}, logs = {0};
    struct grouped_moments alone[SIDES] = {0};
    struct tangent tangents[SIDES] = {0};
    bool has_negatives = false;
    for (int side = OLD; side < SIDES && method.mean_power; side++)
        tangents[side] = tangent_for(pairs, count, side, method.mean_power);
    for (size_t i = 0; i < count; i++) {
        const double *values = pairs[i].sides;
        has_negatives |= values[OLD] < 0 || values[NEW] < 0;
        for (int side = OLD; side < SIDES; side++)
            if (!isnan(values[side]))
                add_to_group(&alone[side], pairs[i].group, values[side]);
        if (!isnan(values[OLD] + values[NEW]))
            add_pair(&plain, pairs[i].group, values[OLD], values[NEW]);
        if (values[OLD] > 0 && values[NEW] > 0)
            add_pair(&logs, pairs[i].group, logarithm(tangents[OLD], values[OLD]),
                     logarithm(tangents[NEW], values[NEW]));
    }
    unit.pairs = (size_t)plain.difference.all.count;
    bool geometric =
        unit.pairs && method.whole == 0 && logs.difference.all.count == plain.difference.all.count;
    for (int side = OLD; side < SIDES; side++) {
        const struct grouped_moments *values = unit.pairs ? &plain.sides[side] : &alone[side];
        if (values->all.count > 0) /* a constant stays exact */
            unit.values[side] = geometric && values->all.squares > 0
                                    ? exp(mean_of(&logs.sides[side]))
                                    : mean_of(values);
    }
    if (!unit.pairs)
        return unit;
    double base = method.whole != 0 ? method.whole : fabs(unit.values[OLD]);
    test(geometric ? &logs.difference : &plain.difference, geometric ? 1 : base, method, &unit);
    unit.least_rise = geometric ? base * expm1(unit.low) : unit.low;
    unit.most_rise = geometric ? base * expm1(unit.high) : unit.high;
    double *figures[] = {&unit.change, &unit.low, &unit.high};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        double figure = *figures[i];
        *figures[i] = geometric ? expm1(figure) : base > 0 ? figure / base : figure == 0 ? 0 : NAN;
    }
    bound_interval(&unit, method.whole != 0, has_negatives);
    return unit;
}
