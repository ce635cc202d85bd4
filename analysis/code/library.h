/* Charges the work of libraries to the user's instructions that call them. */
#pragma once

#include "analysis/code/side.h"

/*
 * Sets each routine's `in_library`: true of a language's run time, and of a system library that the
 * other side does not use, if the user's code leads there.
 */
void find_libraries(struct side *side, const struct side *other);

/* Fills the `called` of the calls. What recursion keeps from reaching one is added to `rest`. */
void charge_libraries(struct side *side, struct costs rest[CALLED_CLASSES]);
