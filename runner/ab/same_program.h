/* Whether the files that two sides load differ only in where things lie. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "analysis/likeness/digests.h"

/*
 * True if their data is equal but for addresses, and one side has all the functions of the other.
 * Then no function was changed, those that were added are never called, and set-up makes the same
 * data. Stripped files never qualify.
 */
bool same_program(const struct loaded loaded[SIDES], struct function_digests digests[SIDES]);

/* Stripped files do not tell where a variable ends, so this compares all the data of those. */
bool same_stripped_data(const struct loaded loaded[SIDES], struct function_digests digests[SIDES]);
