/* Compares files of results: all that `cperf compare` finds. */
#pragma once

#include "analysis/compare/gate.h"
#include "analysis/compare/tables.h"
#include "base/notes.h"

/* Start it zeroed but for `samples`, which it then owns, and `gate`. */
struct file_comparison {
    struct samples *samples;
    struct gate *gate; /* the limits, and then the verdict */
    struct tables *tables;
    struct strings time_splits; /* for each significant change of time, what it is made of */
    struct notes notes;
};

/* Reads files that are named as "[LABEL=]PATH". On failure, the samples may list problems. */
bool files_read(struct file_comparison *comparison, const struct strings *files, struct error *err);

/* Fills in the rest, and returns whether the gate passed. */
bool files_compare(struct file_comparison *comparison, double alpha, double confidence);
void file_comparison_free(struct file_comparison *comparison);
