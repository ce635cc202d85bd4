/* Measures one build for `cperf explain`. */
#pragma once

#include "runner/ab/ab.h"

/* As ab_measure, but each comparison has only its new side, and the run is not concluded. */
enum instrument_status measure_alone(const struct ab_options *options,
                                     const struct ab_listener *listener, struct paired_run *run,
                                     struct error *err);
