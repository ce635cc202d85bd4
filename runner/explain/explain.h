/* The policy of `cperf explain`: compares two sides, profiles them, and asks why they differ. */
#pragma once

#include "analysis/explain/report.h"
#include "runner/ab/ab.h"

/*
 * As ab_measure, and the sides may be two saved profiles, or one program alone. `report` gains an
 * explanation for each comparison before the listener hears of it. It borrows from `run`; free both
 * whatever happens.
 */
enum instrument_status explain_sides(const struct ab_options *options,
                                     const struct ab_listener *listener, struct paired_run *run,
                                     struct report *report, struct error *err);
