/* Puts tables before the gate. */
#pragma once

#include "analysis/compare/gate.h"
#include "analysis/compare/tables.h"

/* Judges every change of a gated unit, and fails the gate for each that cannot be judged. */
void tables_judge(const struct tables *tables, struct gate *gate);
