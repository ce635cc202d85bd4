/* From two sides' profiles to the causes of their difference. */
#pragma once

#include "analysis/code/side.h"
#include "analysis/explain/report.h"

/*
 * Fills an explanation whose `measured`, `alone`, and maybe some notes, are set. Fails if a binary
 * is missing or is not the one that was profiled.
 */
bool explain(struct explanation *explanation, const struct side_profiles profiles[SIDES],
             struct binaries *binaries, struct error *err);
