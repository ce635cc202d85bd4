/* The differential flame graph. */
#pragma once

#include "analysis/explain/report.h"

/* Appends a graph for each side, on one scale and coloured by the change; or why there is none. */
void flame_html(const struct explanation *explanation, struct buffer *out);
