/* Both sides' hot code as one table. */
#pragma once

#include "analysis/explain/report.h"

void listing_html(const struct listing *listing, bool alone, struct buffer *out);
