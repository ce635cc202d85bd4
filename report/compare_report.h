/* Lays out a comparison of files. Its tables in text and CSV are as benchstat prints them. */
#pragma once

#include "analysis/compare/compare.h"
#include "report/format/formats.h"

/* `aside` is for standard error. It gets CSV's footnotes, but not the notes or the verdict. */
void compare_report(const struct file_comparison *comparison, const struct report_format *format,
                    struct buffer *out, struct buffer *aside);

/* The rest is for reports that build on this one. */

/* With `as_sides`, the two columns are headed "old" and "new". */
void compare_describe_tables(const struct tables *tables, bool as_sides, struct document *document);
void compare_estimate_cell(struct report_table *out, const struct cell *cell, const char *center);
void compare_change_cell(struct report_table *out, const struct cell *cell);
