/* Lays out what `cperf explain` found. */
#pragma once

#include "analysis/compare/paired_run.h"
#include "analysis/explain/report.h"
#include "report/format/document.h"

#include <jansson.h>

/* True of the time, the instructions, the top-down shares, and any other cost that moved. */
bool unit_is_notable(const struct paired_unit *unit);

/* Appends "unrolled in new: decode, varint.c:31". */
void finding_title(const struct finding *finding, struct buffer *out);

/* The tables of places and of library calls, as far as there are any. */
void places_describe(const struct explanation *explanation, struct document *document);
/* For one build: "1,234 ns/op, 5,678 instructions/op", and the other costs that are not zero. */
void put_own_units(const struct comparison *measured, struct buffer *out);
/* "Sum   gcc -O2 -> gcc -O3", or for one build "Sum   gcc -O2"; for the caller to free. */
char *explanation_heading(const struct explanation *explanation, bool with_cpu);

/* As comparison_excuse, but for one build it names no side. */
char *explanation_excuse(const struct explanation *explanation);

/* Appends the text for a terminal; with `code`, the listings too. */
void explanation_text(const struct report *report, size_t index, bool code, struct buffer *out);
/* Appends the findings as a list, to follow a heading. */
void explanation_markdown(const struct explanation *explanation, struct buffer *out);
/* A new array, with an object for each benchmark. */
json_t *report_json(const struct report *report);
/* A new object: the whole document of -format json. */
json_t *explain_json(const struct report *report, const struct paired_run *run);
