/* What a unit means: its base form, its prefixes, and which way is better. */
#pragma once

#include "base/error.h"
#include "base/hash.h"

/* The share of ops that failed. */
#define FAILURES_UNIT "failures/op"

enum better { BETTER_UNKNOWN, BETTER_LOWER, BETTER_HIGHER };

/*
 * The unit with "ns" as "sec" and "MB" as "B" in its numerator, for the caller to free. Multiply
 * values by `factor`, which may be NULL. The functions below take either form.
 */
char *unit_tidy(const char *unit, double *factor);

/* Whether it counts bytes, and so is shown in powers of 1024. */
bool unit_is_binary(const char *unit);

/* Whether it is one of top-down's four shares of 100, with or without a prefix. */
bool unit_is_share(const char *unit);

/* "cycles/op" for "est-cycles/op", and likewise for "sim-"; NULL for a unit that is no stand-in. */
const char *unit_stood_in_for(const char *unit);

/*
 * `facts` is what `Unit` lines have said; hash_free frees it, and those who ask may pass NULL.
 * This fails, and keeps the first value, if the key has another one.
 */
bool unit_facts_add(struct hash *facts, const char *unit, const char *key, const char *value,
                    struct error *err);

/*
 * By `better=`, if given. Otherwise higher for rates ("/s") and instructions a cycle and
 * retired slots, and lower for whatever is "/op" and for times, cycles, bytes and lost slots.
 */
enum better unit_better(const struct hash *facts, const char *unit);

/* Whether `assume=exact` was given. */
bool unit_is_exact(const struct hash *facts, const char *unit);
