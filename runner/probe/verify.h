/* Measures loops with known answers as `cperf run` would, with the PMU or with its stand-ins. */
#pragma once

#include "analysis/verification.h"

/* Fails only if the loops cannot be run. Free `found` either way. */
bool verify_machine(struct verification *found, struct error *err);
