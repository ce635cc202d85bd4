/* What a unit means: its base form, its prefixes, and which way is better. */
#pragma once

#include "base/error.h"

enum better { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER };

/*
 * The unit with "ns" as "sec" and "MB" as "B" in its numerator, for the caller to free. Multiply
 * values by `factor`, which may be NULL. The functions below take either form.
 */
char *unit_tidy(const char *unit, double *factor);

/* Whether it counts bytes, and so is shown in powers of 1024. */
bool unit_is_binary(const char *unit);

/* "cycles/op" for "est-cycles/op", and likewise for "sim-"; NULL for a unit that is no stand-in. */
const char *unit_stood_in_for(const char *unit);

/* What `Unit` lines have said. Starts as NULL, which all of these accept. */
struct unit_facts;

/* Fails, and keeps the first value, if the key has another one. */
bool unit_facts_add(struct unit_facts **facts, const char *unit, const char *key, const char *value,
                    struct error *err);
void unit_facts_free(struct unit_facts *facts);

/*
 * By `better=`, if given. Otherwise higher for rates ("/s") and instructions a cycle, and lower
 * for whatever is "/op" and for times, cycles and bytes.
 */
enum better unit_better(const struct unit_facts *facts, const char *unit);

/* Whether `assume=exact` was given. */
bool unit_is_exact(const struct unit_facts *facts, const char *unit);
