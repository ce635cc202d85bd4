/* Tables of changes, in which each row draws its change and interval on a common axis. */
#pragma once

#include "analysis/compare/paired.h"

/* The plot reaches two steps to either side of no change. */
struct axis {
    double step; /* a fraction of the old value; on a logarithmic axis, a factor */
    bool logarithmic;
};

/* How many cells changes_heading and changes_cells append. */
enum { CHANGE_CELLS = 6 };

/* Starting from a zeroed axis, widens it until it holds the unit's change and interval. */
void axis_include(struct axis *axis, const struct paired_unit *unit);

void changes_heading(struct axis axis, double alpha, struct buffer *out);
void changes_cells(const struct paired_unit *unit, struct axis axis, struct buffer *out);
