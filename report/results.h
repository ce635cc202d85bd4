/* Results as they come, in Go's benchmark format. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "benchfmt/result.h"

/* One file of results. Set `name_width`, or leave it all zero. */
struct results_file {
    size_t name_width;
    struct strings described; /* the `# source` and `Unit` lines so far */
};

/* Appends the line, after those of its `# source` and `Unit` lines that the file lacks. */
void results_line(struct results_file *file, const struct result *result, struct buffer *out);

/* Appends `--- FAIL: name` or the like, and the cause, indented so that it is never a record. */
void results_outcome(const char *outcome, const char *name, const char *cause, struct buffer *out);

void results_file_free(struct results_file *file);

/* Appends one side's file, with a line for each pair. Both sides' lines have the same names. */
void results_of_side(const struct paired_run *run, int side, struct buffer *out);
