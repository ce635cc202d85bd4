/* What a PMU's top-down shares say of a stall that the model found. */
#pragma once

#include "analysis/explain/analysis.h"

/* Whether they were measured, and leave no room for that side to lose `ns` more an op to it. */
bool topdown_overrules(const struct analysis *analysis, int side, enum stall stall, double ns);

/* Appends a sentence with the shares in which the stall shows, if they were measured. */
void topdown_confirm(const struct analysis *analysis, int side, enum stall stall,
                     struct buffer *text);
