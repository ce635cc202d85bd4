/* Gives the constants of this CPU. */
#pragma once

#include "counters/model/constants.h"

/*
 * Reads them from the user's cache folder. If the file is absent, damaged or of another CPU, probes
 * for under 2 s and tries to write it. Fails only on a CPU that cannot be probed.
 */
bool constants_fetch(struct core_constants *constants, struct error *err);

/* Fetches them once, so that all replays of a process can be compared. Not for several threads. */
bool constants_load(struct core_constants *constants, struct error *err);
