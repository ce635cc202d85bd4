/* benchstat's filters: `/format:json -goos:(linux OR darwin) .unit:/op$/`. */
#pragma once

#include "analysis/compare/subject.h"

enum { FILTER_DEPTH_LIMIT = 100 };

struct filter;

struct filter *filter_new(const char *text, struct error *err);
void filter_free(struct filter *filter);

/*
 * Whether to keep one measurement, whose unit is given as written and as tidied. Where the unit is
 * NULL, or a key's value is unknown, it is kept if some value would keep it.
 */
bool filter_apply(const struct filter *filter, const struct subject *subject, const char *unit,
                  const char *tidy_unit, bool *keeps, struct error *err);
