/* Finds the cache lines in which two threads write, and never the same bytes. */
#pragma once

#include "counters/model/blocks.h"
#include "counters/model/stalls.h"

/* Release it with free(). It keeps the lines that are written most. */
struct written_lines *written_lines_new(void);

/* Of a store that spans lines, only the first counts. */
void written_lines_add(struct written_lines *lines, const struct trace_batch *batch, uint32_t site,
                       struct byte_span span);

/* Fills in `sharing`. The sites must be there, in the order of their numbers. */
void written_lines_report(const struct written_lines *lines, struct stalls *stalls);
