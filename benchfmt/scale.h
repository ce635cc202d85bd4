/* Numbers as tables show them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* By value, so that `scaled(x, scale).text` can be an argument. It holds any double. */
struct number_text {
    char text[336];
};

struct scale {
    double divisor;
    const char *prefix;
    int decimals;
};

/* The prefix (k, µ, Mi...) that shows four digits of the smallest value that is not zero. */
struct scale scale_for(const double *values, size_t count, bool binary);
struct number_text scaled(double value, struct scale scale);

/* A value in a unit as written, tidied and scaled alone: 1500 ns/op is "1.500µ". */
struct number_text scaled_in_unit(double value, const char *unit);

/* The fewest digits that read back exactly, as Go's %v gives them: "0.00025", "1.5e+06". */
struct number_text shortest(double value);
