/* The latencies and rates of this CPU, which probes measure once and a file keeps. */
#pragma once

#include "counters/model/geometry.h"

struct core_constants {
    struct geometry geometry;
    double cycle_ns;
};

/*
 * Reads them from the user's cache folder. If the file is absent, damaged or of another CPU, probes
 * for under 2 s and tries to write it. Fails only on a CPU that cannot be probed.
 */
bool constants_load(struct core_constants *constants, struct error *err);
