/* Where in the source a user would look for an instruction or a loop. */
#pragma once

#include "analysis/code/routine.h"

/* The strings are borrowed. Without debug information `file` is empty and the lines are 0. */
struct source_place {
    const char *function, *file;
    int line, start_line;
};

/* Passes over what was inlined from the language's library. */
struct source_place place_in_routine(const struct instruction *instruction);
/* The same, but code of the language's library or its run time gives the place of its call. */
struct source_place place_of(const struct instruction *instruction);

/* Whether the instruction comes from a function of that name that was inlined. */
bool is_inlined_from(const struct instruction *instruction, const char *function);

/* Of the very same file: a copy in another tree may have been edited. */
bool from_same_line(const struct instruction *a, const struct instruction *b);
