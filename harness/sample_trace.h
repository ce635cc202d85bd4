/* The worker's side of a sampled profile. */
#pragma once

#include <stdbool.h>

/* Notes an edge of the measured region in the sample log. The first starts its timer, if any. */
void sample_trace_edge(bool opening, bool whole_process);
