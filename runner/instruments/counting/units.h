/* The names under which counts are reported, and the notes about them. */
#pragma once

#include "base/buffer.h"
#include "base/notes.h"
#include "counters/pmu/plan.h"

/* Such as "cycles/op" or "est-cycles/op", for the caller to free. */
char *unit_new(const struct counter *counter);
/* Adds the units that depend on this counter. */
void units_add(const struct counter *counter, struct strings *units);

/* Says what is left out and, if `announce`, what stands in for the PMU. */
void units_note_plan(const struct plan *plan, const struct pmu *pmu, bool announce,
                     struct notes *notes);
/* Says nothing if there are no units. */
void units_note_left_out(const struct strings *units, const char *why, struct notes *notes);
