/* Causes of time that the instructions do not show. */
#pragma once

#include "analysis/explain/analysis.h"

struct stall_claim {
    enum kind kind;
    enum evidence evidence;
    struct claim claim; /* always with an example */
    double part; /* of the function's gap, or of one build's time here, that it accounts for */
};

/* Whether the model's times are near enough to the measured ones to be quoted. */
bool model_agrees(const struct analysis *analysis);

/*
 * The reason why the slower side loses time in a function, or why one build spends it in a match.
 * `work` is how many times as much it has to do here: a stall counts only beyond that.
 */
bool find_stall(const struct analysis *analysis, const struct code_match *match, double work,
                struct stall_claim *found);

/*
 * What an instruction of the part, or with NULL all its own code, waits for most in the model: in a
 * word or two, and for how many cycles. NULL if nothing.
 */
const char *worst_stall(const struct part *part, const struct instruction *at, double *cycles);
