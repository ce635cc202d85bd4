/* What cperf says about tables that benchstat does not. Each function adds sentences to a list. */
#pragma once

#include "analysis/compare/tables.h"
#include "base/notes.h"

/* For each significant change of time, the benchmark and what time_split says. */
void remark_on_time(const struct tables *tables, struct strings *lines);

/* Counts that are set side by side but were not made the same way. */
void remark_on_sources(const struct tables *tables, struct notes *notes);

/* Files made by one and the same build, or with another compiler, allocator or kernel. */
void remark_on_origins(const struct tables *tables, struct notes *notes);

/* What keeps two files from being compared, and the -ignore that would mend it. */
void remark_on_separation(const struct tables *tables, struct notes *notes);
