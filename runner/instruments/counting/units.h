/* The names under which counts are reported, their `# source` lines, and the notes about them. */
#pragma once

#include "runner/instruments/counting/tally.h"

/* Such as "cycles/op" or "est-cycles/op", for the caller to free. */
char *unit_new(const struct counter *counter, bool simulated);

/* Sets a unit for each count that was taken. `valgrind` is its version, or NULL. */
void units_report(struct tally *tally, const char *valgrind, struct result *result);

/* Says what is left out and, if `announce`, what stands in for the PMU. */
void units_note_plan(const struct plan *plan, const struct pmu *pmu, bool announce);
/* Says nothing if there are no units. */
void units_note_left_out(const struct strings *units, const char *why);
