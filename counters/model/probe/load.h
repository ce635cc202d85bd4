/* Gives the constants of this CPU. */
#pragma once

#include "counters/model/constants.h"

/*
 * Reads this CPU's from the user's cache folder. If the file is absent, damaged or of another CPU,
 * probes for under 2 s and tries to write it. Fails only on a CPU that cannot be probed.
 * Two calls may differ, so replays that are to be compared must share one.
 */
bool constants_load(struct core_constants *constants, struct error *err);
