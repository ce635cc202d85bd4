/* A timeline as bar charts. */
#pragma once

#include "analysis/timeline/timeline.h"
#include "base/buffer.h"

/* Appends the charts, and where the memory was. There must be at least one moment. */
void timeline_draw(const struct timeline *timeline, struct buffer *out);
