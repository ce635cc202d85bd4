/* Lays out a paired run. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "report/format/formats.h"

#include <jansson.h>

/*
 * Text comes out as it is measured: call the first after each comparison, and the second after
 * paired_run_conclude, whatever the format. In text, the notes and the gate's verdict are left for
 * standard error.
 */
void paired_report_latest(const struct paired_run *run, const struct report_format *format,
                          struct buffer *out);
void paired_report(const struct paired_run *run, const struct report_format *format,
                   struct buffer *out);

/* The rest is for reports that build on this one. */

/* The columns from a unit's name to its interval. The cells add the verdict, and return it. */
void paired_unit_columns(struct report_table *table, const char *first, double alpha);
struct report_cell *paired_unit_cells(struct report_table *table, const struct paired_unit *unit);
/* The code that the sides load, if there is something to say. */
void paired_describe_objects(const struct paired_run *run, struct document *document);
/* A new object around `benchmarks`, an array that it takes over. */
json_t *paired_json(const struct paired_run *run, json_t *benchmarks);
/* A new object: name, cpu, old, new, status, pairs, units, notes and warnings. */
json_t *comparison_json(const struct comparison *comparison);

/* "better", "worse", "moved", "no change found"; "higher" or "lower" if neither is known to be
 * better. */
const char *paired_unit_verdict(const struct paired_unit *unit);
/* What follows its change times 100: a percent sign, or " pt" for a share. */
const char *paired_change_suffix(const struct paired_unit *unit);
/* "[-1.5%, +2.0%]", or "[-99.9%, +∞]". */
void paired_interval_text(const struct paired_unit *unit, int decimals, struct buffer *out);
/* "covers 1000 consecutive ops, at 4 offsets of the code", or ""; for the caller to free. */
char *comparison_coverage(const struct comparison *comparison);
/* The lines under the heading: a table of the units, or why there is none. */
void comparison_text(const struct comparison *comparison, double alpha, struct buffer *out);
