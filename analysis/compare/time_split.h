/* Splits a change of time into its factors: instructions, instructions a cycle, and the clock. */
#pragma once

#include "benchfmt/result.h"

/* The tidied units that it reads. NULL ends them. */
extern const char *const time_split_units[];

/*
 * Appends, with no newline, "-12.0% time: -8.1% instructions, +4.4% instructions a cycle". Each
 * result holds one side's central values, with time as ns/op or sec/op. Returns false, and appends
 * nothing, unless both have the time and either instructions or cycles of the same kind.
 */
bool time_split(const struct result *old, const struct result *new, struct buffer *out);
