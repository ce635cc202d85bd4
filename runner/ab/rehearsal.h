/* The runs of two commands before their first pair. */
#pragma once

#include "base/notes.h"
#include "base/side.h"
#include "runner/target/job.h"

/*
 * Does -warmup, and notes if the sides' outputs differ; for targets that print nothing it does
 * nothing. After a failure `at_fault` is the side.
 */
bool jobs_rehearse(const struct job jobs[SIDES], struct notes *notes, int *at_fault,
                   struct error *err);
