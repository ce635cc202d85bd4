/* -timeline: a run of its own, in which /proc is sampled. */
#pragma once

#include "analysis/timeline/timeline.h"
#include "runner/target/target.h"

/* Runs the program's one benchmark once more. A note says if it ended before the first sample. */
bool timeline_record(const struct program *program, const struct run_options *options,
                     struct timeline *timeline, struct notes *notes, struct error *err);
