/* Where the report of a paired run goes: standard output, standard error and -save. */
#pragma once

#include "cli/common/ab_flags.h"
#include "runner/ab/ab.h"

/* Tells early whether -save could work, and from now on lets an interrupt end the run in order. */
bool ab_output_start(const struct ab_request *request, struct error *err);

/* After each benchmark: prints its notes and `text`, which it frees, and updates -save. */
bool ab_output_latest(const struct ab_request *request, const struct paired_run *run,
                      struct buffer *text, struct error *err);

/*
 * After a run that ended with INSTRUMENT_OK: prints the notes, the verdict and `report`, which it
 * frees, or else the names for -list. Returns the exit status, unless it ends by the interrupt.
 */
int ab_output_end(const struct command *command, const struct ab_request *request,
                  const struct paired_run *run, struct buffer *report);
