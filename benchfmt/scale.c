/* Picks prefixes and digits as benchstat does. */
#include "benchfmt/scale.h"

#include "base/memory.h"
#include "benchfmt/units.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

struct prefix {
    const char *name;
    int exponent;
};

static const struct prefix decimal_prefixes[] = {{"T", 12}, {"G", 9},  {"M", 6},  {"k", 3},
                                                 {"", 0},   {"m", -3}, {"µ", -6}, {"n", -9}};
static const struct prefix binary_prefixes[] = {
    {"Ti", 40}, {"Gi", 30}, {"Mi", 20}, {"Ki", 10}, {"", 0}};

/* The least value that needs no more than `decimals` for four digits: 99.995 units for one. */
static double threshold(struct prefix prefix, bool binary, int decimals)
{
    /* Through text, so that a value printed as 99.995µ is on the same side for every prefix. */
    char text[32];
    snprintf(text, sizeof text, "99.995e%d", 1 - decimals + (binary ? 0 : prefix.exponent));
    return ldexp(strtod(text, NULL), binary ? prefix.exponent : 0);
}

struct scale scale_for(const double *values, size_t count, bool binary)
{
    double least = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] != 0 && (least == 0 || fabs(values[i]) < least))
            least = fabs(values[i]);
    if (least == 0)
        return (struct scale){1, "", 3};
    const struct prefix *prefix = binary ? binary_prefixes : decimal_prefixes;
    const struct prefix *last =
        prefix + (binary ? COUNT_OF(binary_prefixes) : COUNT_OF(decimal_prefixes)) - 1;
    while (prefix < last && least < threshold(*prefix, binary, 3))
        prefix++;
    int decimals = 1;
    while (decimals < 10 && least < threshold(*prefix, binary, decimals))
        decimals++;
    double power = pow(binary ? 2 : 10, abs(prefix->exponent));
    return (struct scale){prefix->exponent < 0 ? 1 / power : power, prefix->name, decimals};
}

struct number_text scaled(double value, struct scale scale)
{
    struct number_text number;
    snprintf(number.text, sizeof number.text, "%.*f%s", scale.decimals, value / scale.divisor,
             scale.prefix);
    return number;
}

struct number_text scaled_in_unit(double value, const char *unit)
{
    double factor;
    free(unit_tidy(unit, &factor));
    value *= factor;
    return scaled(value, scale_for(&value, 1, unit_is_binary(unit)));
}

struct number_text shortest(double value)
{
    struct number_text number;
    /* If fewer than DBL_DIG digits read back, they are these without their last zeros. */
    int decimals = DBL_DIG - 2;
    do
        snprintf(number.text, sizeof number.text, "%.*e", ++decimals, value);
    while (decimals < DBL_DECIMAL_DIG - 1 && strtod(number.text, NULL) != value);
    const char *mark = strchr(number.text, 'e');
    if (!mark)
        return number;
    int exponent = atoi(mark + 1);
    while (decimals > 0 && *--mark == '0')
        decimals--;
    if (exponent >= -4 && exponent < 6)
        snprintf(number.text, sizeof number.text, "%.*f",
                 decimals > exponent ? decimals - exponent : 0, value);
    else
        snprintf(number.text, sizeof number.text, "%.*e", decimals, value);
    return number;
}
