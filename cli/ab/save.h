/* -save: each side's pairs as benchfmt. */
#pragma once

#include "cli/ab/measure.h"

/* Makes the directory, and tells early whether the files could be written. */
bool save_check(const char *directory, struct error *err);
bool save_results(const struct ab *ab, struct error *err);
