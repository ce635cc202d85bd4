/* Tests pairs by their running moments. */
#include "stats/paired.h"

#include "base/memory.h"
#include "stats/student.h"

#include <math.h>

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
static void test(const struct moments *difference, double scale, struct paired_method method,
                 struct paired_unit *unit)
{
    double mean = fabs(difference->mean) > ROUNDING * scale ? difference->mean : 0;
    double freedom = difference->count - 1;
    unit->change = mean;
    if (freedom < 1)
        return;
    double error = sqrt(difference->squares / freedom / difference->count);
    freedom = method.sequential ? ceil(freedom / 2) : freedom;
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

struct paired_unit paired_test(const struct value_pair *pairs, size_t count,
                               struct paired_method method)
{
    struct paired_unit unit = {NULL, {NAN, NAN}, NAN, NAN, NAN, NAN, false, 0};
    struct unit_moments plain = {0}, logs = {0};
    struct moments alone[SIDES] = {0};
    struct tangent tangents[SIDES] = {0};
    for (int side = OLD; side < SIDES && method.mean_power; side++)
        tangents[side] = tangent_for(pairs, count, side, method.mean_power);
    for (size_t i = 0; i < count; i++) {
        const double *values = pairs[i].sides;
        for (int side = OLD; side < SIDES; side++)
            if (!isnan(values[side]))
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
    test(geometric ? &logs.difference : &plain.difference, geometric ? 1 : base, method, &unit);
    double *figures[] = {&unit.change, &unit.low, &unit.high};
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        double figure = *figures[i];
        *figures[i] = geometric ? expm1(figure) : base > 0 ? figure / base : figure == 0 ? 0 : NAN;
    }
    return unit;
}
