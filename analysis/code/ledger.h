/*
 * The ledger: every instruction that either side executed, and every sample, stands in exactly one
 * match and one class (the `cells` of a part). A library's work stands in the match of its call.
 */
#pragma once

#include "analysis/code/pairing.h"

/* Of two sides that are loaded, and that the pairing then borrows from. */
void ledger_make(struct pairing *pairing, struct side sides[SIDES], bool exact);
/* The same for the new side alone: each of its functions and loops is a match. */
void ledger_make_alone(struct pairing *pairing, struct side sides[SIDES], bool exact);

enum instruction_class class_of(const struct instruction *instruction);
const char *class_name(enum instruction_class class);

/* The sum of a part's cells of these classes. */
double cost_in(const struct part *part, unsigned classes, enum cost cost);
/* An instruction's own cost and that of the library code below it, as far as of these classes. */
double cost_at(const struct instruction *instruction, unsigned classes, enum cost cost);
